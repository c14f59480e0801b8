"""Each goal's worst ratio, read from the other tables as they are printed."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from measure import FAILED, Row


class Goal(NamedTuple):
    work: str
    peer: str
    least: float
    table: str
    cases: str = ""  # A pattern for the start of the first cell of the rows that count.
    column: str = "Times faster"


GOALS = (
    Goal("A training step, energy loss", "PyTorch's step for the bare network", 3, "steps", "energy"),
    Goal("A training step, perceptron with `Local`", "The same", 2, "steps", "structured-perceptron"),
    Goal("LeNet, forward and backward", "PyTorch", 3, "networks", "lenet"),
    Goal("Any network, forward and backward", "PyTorch", 1, "networks"),
    Goal("A step on NeuPSL's addition rules", "NeuPSL", 50, "neupsl", ".*native"),
    Goal("Time to 97% on addition", "The best of three", 2, "accuracy"),
    Goal("Inference on a million ground rules", "PSL", 40, "psl"),
    Goal("Its memory", "PSL", 5, "psl", column="Times smaller"),
    Goal("The solve alone", "The best of three", 2, "solvers"),
    Goal("Two threads, batch 256", "One", 1.8, "speed-up", "256, two threads"),
    Goal("Two ranks, batch 256", "One", 1.8, "speed-up", "256, two ranks"),
    Goal("A tiny model", "PSL", 40, "psl-small", "tiny"),
)


def _judge(goal: Goal, table: str) -> Row:
    lines = [line[2:-2].split(" | ") for line in table.splitlines() if line.startswith("|")]
    if not lines or goal.column not in lines[0]:
        return {"Holds": "not measured"}
    column = lines[0].index(goal.column)
    ratios = [
        (float(row[column].removeprefix("over ").replace(",", "")), row[column], row[0])
        for row in lines[2:]
        if re.match(goal.cases, row[0]) and row[column]
    ]
    if not ratios:
        return {"Holds": "not measured"}
    _, text, case = min(ratios)
    short = [text for value, text, _ in ratios if value < goal.least]
    if any(not text.startswith("over") for text in short):
        verdict = "**no**"
    else:
        verdict = "not shown" if short or FAILED in table else "yes"
    return {"Worst ratio": text, "In": case, "Holds": verdict}


def goals(tables: Mapping[str, str]) -> Iterator[Row]:
    for goal in GOALS:
        row = {"Work": goal.work, "Beside": goal.peer, "Goal": goal.least, "Worst ratio": None, "In": None}
        yield row | dict(_judge(goal, tables.get(goal.table, "")))
