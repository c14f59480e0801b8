"""The solve alone, set-up included: deephinge beside Clarabel, OSQP and HiGHS at equal accuracy.

Every solver goes down the same ladder of tolerances. Its time is that of the first run whose answer is within the
accuracy of the least energy, and breaks no hard rule by more than the accuracy.
"""

import argparse
import multiprocessing
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from families import add_family_arguments, write_project
from measure import Row, add_common_arguments, report
from programs import PEERS, Answer, Program, Quadratic, Vector, quadratic_form
from scipy import sparse

# As multiples of the accuracy.
LADDER = (10, 1, 0.1, 0.01, 0.001)


def _solve_with_deephinge(build: Path, config: Path, tolerance: float) -> tuple[Vector, float]:
    command = [str(build / "bench/bench_project_solve"), str(config), str(config.parent), str(tolerance)]
    seconds = float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return np.fromfile(config.parent / "values"), seconds


def _read_program(folder: Path, variables: int) -> Program:
    groups, columns, starts = (np.fromfile(folder / name, np.int32) for name in ("groups", "columns", "starts"))
    matrix = sparse.csr_matrix((np.fromfile(folder / "coefficients"), columns, starts), (len(groups), variables))
    kinds, weights = np.fromfile(folder / "kinds", np.uint8), np.fromfile(folder / "weights")
    return Program(matrix, np.fromfile(folder / "constants"), kinds[groups], weights[groups])


def _solve_with_peer(peer: str, form: Quadratic, tolerance: float) -> Answer:
    return PEERS[peer](form, tolerance)


def _solve_within(limit: float, peer: str, form: Quadratic, tolerance: float) -> Answer:
    """In a process of its own, because a solver's own time limit does not stop a factorisation."""
    with multiprocessing.Pool(1) as pool:
        return pool.apply_async(_solve_with_peer, (peer, form, tolerance)).get(limit)


def _seconds_to_reach(
    solver: Callable[[float], Answer], program: Program, least: float, accuracy: float
) -> float | None:
    """Nothing if no tolerance is enough."""
    for factor in LADDER:
        values, seconds = solver(factor * accuracy)
        if values is None:
            continue
        energy, violation = program.energy_and_violation(values[: program.matrix.shape[1]])
        if abs(energy - least) <= accuracy * max(1, abs(least)) and violation <= accuracy:
            return seconds
    return None


def compare(
    build: Path, family: str, rows: int, accuracy: float = 1e-4, limit: float = 30, jester: Path | None = None
) -> Row:
    """A peer is stopped after `limit` seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        config = write_project(family, rows, Path(scratch), jester=jester)
        reference, _ = _solve_with_deephinge(build, config, accuracy / 100)
        program = _read_program(config.parent, len(reference))
        least, _ = program.energy_and_violation(reference)
        ours = _seconds_to_reach(partial(_solve_with_deephinge, build, config), program, least, accuracy)
    assert ours is not None, "the ladder holds the tolerance of the reference"
    form = quadratic_form(program)
    peers: dict[str, float | str] = {}
    # HiGHS has one method for quadratic programs, and a choice for linear ones.
    for peer in (peer for peer in PEERS if form.p.nnz == 0 or peer != "HiGHS interior point"):
        try:
            peers[peer] = (
                _seconds_to_reach(partial(_solve_within, limit, peer, form), program, least, accuracy) or "failed"
            )
        except multiprocessing.TimeoutError:
            peers[peer] = f"over {limit:g}"
    best = min((seconds for seconds in peers.values() if isinstance(seconds, float)), default=None)
    return {
        "Model": family,
        "Ground rules": len(program.constants),
        "Times faster than the best": best / ours if best else f"over {limit / ours:.0f}",
        "deephinge": ours,
        **peers,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    add_family_arguments(parser, ["classification", "classification-linear", "links"], 50_000)
    parser.add_argument("--accuracy", type=float, default=1e-4)
    parser.add_argument("--limit", type=float, default=30, help="seconds for one run of a peer")
    given = parser.parse_args()
    rows = [
        compare(given.build, family, size, given.accuracy, given.limit, given.jester)
        for family in given.families
        for size in given.rows
    ]
    report(rows, given.json)


if __name__ == "__main__":
    main()
