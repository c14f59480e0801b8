"""Runs the citation and Sudoku tasks over random splits, and compares the losses. Prints Markdown tables."""

import argparse
import json
import os
import statistics
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import ADDITION, ROOT, launch, markdown

Json = dict[str, Any]

TOPICS = {"cora": 7, "citeseer": 6}
LOSSES = ("energy", "structured-perceptron", "binary-cross-entropy", "squared-error")
# The evaluator and the figure by which each predicate is scored.
FIGURES = dict.fromkeys(("Category", "Neural", "Sum"), ("categorical", "accuracy")) | {"Valid": ("auc", "auroc")}


@dataclass
class Method:
    model: Path | Json
    options: Sequence[object] = ()


def citation_model(rules: Sequence[str], training: Json, **sections: Json) -> Json:
    predicates: Json = {
        "Category/2": {"evaluations": ["CategoricalEvaluator"]},
        "Link/2": {},
        "Label/2": {},
        "Share/1": {},
    }
    predicates |= sections.pop("predicates", {})
    return {
        "rules": rules,
        "predicates": predicates,
        "training": {"batch": 0, "validate-every": 1000} | training,
    } | sections


def network_alone(topics: int) -> Json:
    """The joint model's network, fitted to the labels with no graph."""
    return citation_model(
        ["1: Neural(P, C) = Category(P, C) ^2"],
        {"loss": "binary-cross-entropy", "epochs": 20, "optimiser": "sgd", "learning-rate": 0.01, "momentum": 0.7}
        | {"weight-decay": 1},
        predicates={"Neural/2": {"type": "DeepPredicate", "network": "words", "classes": topics}},
        networks={"words": {"layers": [{"dense": topics}, "softmax"]}},
    )


def rules_alone(topics: int) -> Json:
    """The joint model's rules, with a weak prior in the network's place."""
    rules = [
        f"0.05: Category(P, C) = 1 / {topics} ^2",
        "2: 0 * Link(P, Q) + Category(P, C) = Category(Q, C) ^2",
        f"1: Category(+P, C) = |P| / {topics} ^2",
        "1: Label(P, C) = Category(P, C) ^2",
    ]
    return citation_model(rules, {"epochs": 0, "weights": {"frozen": True}})


def weights_to_learn(topics: int) -> Json:
    """A rule for each topic spreads the observed labels, against a prior. All start with the same weight."""
    rules = [f"1: 0 * Link(P, Q) + Category(P, '{topic}') = Category(Q, '{topic}') ^2" for topic in range(topics)]
    rules += ["1: Category(P, C) = Share(C) ^2", "Label(P, C) = Category(P, C) .", "Category(P, +C) = 1 ."]
    return citation_model(rules, {"epochs": 30, "weights": {"rate": 0.02}})


def children_seconds() -> float:
    return os.times().children_user + os.times().children_system


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.program = arguments.build / "deephinge"
        self.data = folder / "data.h5"

    def train(self, method: Method, seed: int) -> tuple[Json, float]:
        """The summary of the scored split, and the processor time of training and testing."""
        model, output = method.model, self.folder / "run"
        if not isinstance(model, Path):
            model = self.folder / "model.json"
            model.write_text(json.dumps(method.model))
        common = ("--data", self.data, "--threads", self.arguments.threads)
        words = ["train", model, *common, "-o", output, "--overwrite", "--seed", seed, *method.options]
        before = children_seconds()
        launch(self.program, *words)
        seconds = children_seconds() - before
        if self.arguments.split == "validation":
            launch(self.program, "infer", output, *common, "--split", "validation", "-o", self.folder / "validation")
            output = self.folder / "validation"
        return json.loads((output / "summary.json").read_text()), seconds

    def compare(
        self, title: str, prepare: Sequence[object], methods: Mapping[str, Method], scored: Sequence[str]
    ) -> None:
        runs: dict[str, list[tuple[Json, float]]] = {name: [] for name in methods}
        for seed in range(self.arguments.first_seed, self.arguments.first_seed + self.arguments.splits):
            launch(self.program, "prepare", *prepare, "--seed", seed, "--output", self.data)
            for name, method in methods.items():
                runs[name].append(self.train(method, seed))
        header = [title, *(f"{FIGURES[name][1]} of {name}, %" for name in scored), "core-seconds"]
        rows = [[name, *cells(results, scored)] for name, results in runs.items()]
        print(markdown([dict(zip(header, row, strict=True)) for row in rows]))

    def citation_data(self, name: str) -> list[object]:
        return ["citation", "--files", self.arguments.data, "--name", name]

    def citation(self, name: str) -> None:
        methods = {
            "network alone": Method(network_alone(TOPICS[name])),
            "rules alone": Method(rules_alone(TOPICS[name])),
            "joint": Method(ROOT / f"datasets/citation/{name}.yaml"),
        }
        self.compare(name, self.citation_data(name), methods, ["Category"])

    def sudoku(self, size: str) -> None:
        prepare: list[object] = ["sudoku", "--mnist", self.arguments.data, "--size", size]
        if self.arguments.split == "validation":
            prepare += ["--validation", 600, "--test", 0]
        methods = {"joint": Method(ROOT / f"datasets/sudoku/sudoku-{size}.yaml")}
        self.compare(f"sudoku-{size}", prepare, methods, ["Valid", "Neural"])

    def weights(self, name: str) -> None:
        model = weights_to_learn(TOPICS[name])
        methods = {"as written": Method(model, ["--epochs", 0])} | {
            loss: Method(model, ["--loss", loss]) for loss in LOSSES
        }
        wide = ["--loss", "binary-cross-entropy", "-D", "perturbation=3"]
        methods["binary-cross-entropy, perturbation 3"] = Method(model, wide)
        learned = ["-D", "weights.frozen=false", "-D", "weights.rate=0.02"]
        methods["joint model, weights learned"] = Method(ROOT / f"datasets/citation/{name}.yaml", learned)
        self.compare(f"rule weights of {name}", self.citation_data(name), methods, ["Category"])

    def addition(self, count: str) -> None:
        prepare = ["mnist-addition", "--mnist", self.arguments.data, "--train", count, "--test", 1000]
        if self.arguments.split == "validation":
            prepare += ["--validation", 1000]
        methods = {loss: Method(ADDITION, ["--loss", loss, "--epochs", 2]) for loss in LOSSES}
        for loss in LOSSES[2:]:
            methods[f"{loss}, energy-share 1"] = Method(ADDITION, [*methods[loss].options, "-D", "energy-share=1"])
        self.compare(f"{count} additions", prepare, methods, ["Sum"])


def cells(results: Sequence[tuple[Json, float]], scored: Sequence[str]) -> list[str]:
    """Each figure's mean, standard deviation and range, and then the mean time."""
    texts = []
    for predicate in scored:
        evaluator, figure = FIGURES[predicate]
        values = [100 * summary["metrics"][predicate][evaluator][figure] for summary, _ in results]
        spread = f" ± {statistics.stdev(values):.1f} ({min(values):.1f} to {max(values):.1f})" if values[1:] else ""
        texts.append(f"{statistics.mean(values):.1f}{spread}")
    return [*texts, f"{statistics.mean(seconds for _, seconds in results):.1f}"]


def main() -> None:
    tasks = {"citation": Bench.citation, "sudoku": Bench.sudoku, "weights": Bench.weights, "addition": Bench.addition}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("which", help="cora or citeseer; for sudoku 4 or 9; for addition the number of training sums")
    parser.add_argument("--data", type=Path, required=True, help="the folder of the citation files, or of MNIST")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's build folder")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="which to score")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tasks[arguments.task](Bench(arguments, Path(folder)), arguments.which)


if __name__ == "__main__":
    main()
