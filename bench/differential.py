"""Runs random small models through deephinge and through PSL, in one Java machine, and explains each disagreement.

An explanation counts only if a test bears it out: PSL agrees once a rule is put in other words, or Clarabel, given
PSL's own ground rules, agrees with deephinge.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import jpype
import numpy as np
from measure import ROOT, Row, markdown
from programs import Kind, Program, quadratic_form, solve_with_clarabel
from pslpython import runtime
from random_models import RandomModel, random_model
from scipy import sparse

TOLERANCE = 1e-3
UNEXPLAINED = "UNEXPLAINED"
CONFIRMED = "Clarabel, on PSL's ground rules, agrees with deephinge"
JAVA_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xrs"]
PSL_OPTIONS = {
    "runtime.log.level": "OFF",
    "runtime.inference.output.results": False,
    "parallel.numthreads": 1,
    "random.seed": 1,
    "admmreasoner.epsilonabs": 1e-7,
    "admmreasoner.epsilonrel": 1e-6,
    "admmreasoner.maxiterations": 3000,
}

Values = dict[tuple[str, ...], float]


@dataclass(frozen=True)
class Ours:
    code: int
    message: str
    values: Values
    energy: float


def _run_deephinge(build: Path, config: dict[str, Any]) -> Ours:
    with tempfile.TemporaryDirectory() as scratch:
        path, output = Path(scratch) / "model.json", Path(scratch) / "output"
        path.write_text(json.dumps(config))
        command = [str(build / "deephinge"), "--config", str(path), "--output", str(output), "--threads", "1"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return Ours(done.returncode, done.stderr, {}, 0)
        rows = [
            [file.stem, *line.split("\t")] for file in output.glob("*.txt") for line in file.read_text().splitlines()
        ]
        energy = json.loads((output / "summary.json").read_text())["energy"]
        return Ours(0, done.stderr, {tuple(row[:-1]): float(row[-1]) for row in rows}, energy)


def _key(atom: dict[str, Any]) -> tuple[str, ...]:
    return (atom["predicate"], *atom["arguments"])


def _run_psl(config: dict[str, Any]) -> Values | str:
    """The values, or why PSL refuses."""
    try:
        atoms = runtime.run({**config, "options": PSL_OPTIONS}, jvm_options=JAVA_OPTIONS)["atoms"]
    except jpype.JException as error:
        return str(error.stacktrace())
    return {_key(atom): atom["value"] for atom in atoms if not atom["observed"]}


def _psl_program(
    model: RandomModel, config: dict[str, Any], targets: list[tuple[str, ...]]
) -> tuple[Program, set[str]]:
    """PSL's ground rules, and which arithmetic ones have a target under both signs: "hard", "weighted" or none."""
    ground = runtime.ground({**config, "options": PSL_OPTIONS})
    rules = ground["groundRules"]
    matrix, constants, kinds = np.zeros((len(rules), len(targets))), np.zeros(len(rules)), []
    both_signs = set()
    for row, rule in enumerate(rules):
        # A clause comes as the sum of its literals, which should reach 1.
        clause, sign = rule["operator"] == "|", -1 if rule["operator"] in ("|", ">=") else 1
        constants[row] = 1 - sum(factor < 0 for factor in rule["coefficients"]) if clause else -sign * rule["constant"]
        for number, factor in zip(rule["atoms"], rule["coefficients"], strict=True):
            atom = ground["atoms"][str(number)]
            if atom["observed"]:
                constants[row] += sign * factor * atom["value"]
                continue
            column = targets.index(_key(atom))
            if not clause and matrix[row, column] * sign * factor < 0:
                both_signs.add("hard" if rule["weight"] < 0 else "weighted")
            matrix[row, column] += sign * factor
        if rule["weight"] < 0:
            kinds.append(Kind.EQUALITY if rule["operator"] == "=" else Kind.INEQUALITY)
            constants[row] *= matrix[row].any()  # No target can mend it; deephinge warns, and goes on.
        else:
            kinds.append(Kind.SQUARED_HINGE if rule["weight"] in model.squared_weights else Kind.HINGE)
    weights = np.array([max(rule["weight"], 0) for rule in rules])
    return Program(sparse.csr_matrix(matrix), constants, np.array(kinds), weights), both_signs


def _close(ours: Values, theirs: Values) -> bool:
    return ours.keys() == theirs.keys() and all(abs(ours[atom] - theirs[atom]) <= TOLERANCE for atom in ours)


def _is_optimum(ours: Ours, program: Program, targets: list[tuple[str, ...]]) -> bool:
    """By Clarabel. Where there is no feasible point, deephinge must say so."""
    _, exact = solve_with_clarabel(quadratic_form(program), 1e-9)
    if exact is None or ours.code != 0:
        return exact is None and ours.code == 3 and "infeasible" in ours.message
    least, _ = program.energy_and_violation(exact[: len(targets)])
    same_energy = abs(ours.energy - least) <= 1e-6 * max(1, least)
    return same_energy and _close(ours.values, dict(zip(targets, exact, strict=False)))


def _judge(model: RandomModel, config: dict[str, Any], ours: Ours) -> str:
    theirs = _run_psl(config)
    not_a_number = isinstance(theirs, str) and "NOT NULL constraint failed" in theirs
    if isinstance(theirs, str) and not not_a_number:
        missing = "is neither a target" in ours.message and "PersistedAtomManagementException" in theirs
        return "both refuse a missing target" if missing else UNEXPLAINED
    targets = model.targets()
    program, both_signs = _psl_program(model, config, targets)
    if not _is_optimum(ours, program, targets):
        return UNEXPLAINED
    if ours.code != 0:
        return "infeasible, as Clarabel confirms; only deephinge says so"
    if isinstance(theirs, str):
        cause = f"PSL fails with NaN on a hard row in which a target cancels; {CONFIRMED}"
        return cause if "hard" in both_signs else UNEXPLAINED
    if _close(ours.values, theirs):
        return "the same values and energy"
    if "weighted" in both_signs:
        return f"PSL's solver drops a row with one target under both signs; {CONFIRMED}"
    return f"PSL stops short of the optimum; {CONFIRMED}"


def outcome(build: Path, seed: int) -> str:
    model = random_model(seed)
    ours = _run_deephinge(build, model.config())
    verdict = _judge(model, model.config(), ours)
    quirks = sorted({rule.quirk for rule in model.rules if rule.quirk}) if UNEXPLAINED in verdict else []
    for mended in (some for count in range(len(quirks)) for some in combinations(quirks, count + 1)):
        if UNEXPLAINED not in _judge(model, model.config(mended), ours):
            return f"in PSL, {' and '.join(mended)}; it agrees once the rule is reworded"
    return verdict


def compare(build: Path, seeds: Iterable[int]) -> list[Row]:
    found = defaultdict(list)
    for seed in seeds:
        found[outcome(build, seed)].append(seed)
    return [
        {"Outcome": text, "Models": len(some), "First seeds": ", ".join(map(str, some[:5]))}
        for text, some in sorted(found.items(), key=lambda item: -len(item[1]))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's build folder")
    parser.add_argument("--models", type=int, default=400)
    parser.add_argument("--show", type=int, metavar="SEED", help="only print this model")
    given = parser.parse_args()
    if given.show is not None:
        print(json.dumps(random_model(given.show).config()))
        return 0
    rows = compare(given.build, range(given.models))
    print(markdown(rows))
    return int(any(UNEXPLAINED in str(row["Outcome"]) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
