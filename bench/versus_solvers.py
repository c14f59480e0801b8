"""The solve alone, set-up included: deephinge beside Clarabel, OSQP and HiGHS at equal accuracy.

Every solver goes down the same ladder of tolerances, to the first whose answer is within the accuracy of the least
energy, and breaks no hard rule by more than the accuracy.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from families import every_family
from measure import FAILED, Row, Run, Setup, forked, launch, ratio
from programs import PEERS, Program, Quadratic, quadratic_form
from scipy import sparse

ACCURACY = 1e-4
LADDER = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7)

# From a tolerance, a run whose answer is the point found.
Solver = Callable[[float], Run]


def _deephinge(setup: Setup, config: Path, tolerance: float) -> Run:
    run = launch(setup.build / "bench/bench_project_solve", config, config.parent, tolerance)
    return Run(float(run.answer), run.megabytes, np.fromfile(config.parent / "values"))


def _peer(name: str, form: Quadratic, limit: float, tolerance: float) -> Run:
    """In a process of its own, because a solver's own time limit does not stop a factorisation."""
    return forked(partial(PEERS[name], form, tolerance), limit)


def _read_program(folder: Path, variables: int) -> Program:
    groups, columns, starts = (np.fromfile(folder / name, np.int32) for name in ("groups", "columns", "starts"))
    matrix = sparse.csr_matrix((np.fromfile(folder / "coefficients"), columns, starts), (len(groups), variables))
    kinds, weights = np.fromfile(folder / "kinds", np.uint8), np.fromfile(folder / "weights")
    return Program(matrix, np.fromfile(folder / "constants"), kinds[groups], weights[groups])


def _descend(solver: Solver, program: Program, least: float) -> tuple[Run, float] | None:
    """The first run that is accurate enough or is stopped, and its tolerance."""
    for tolerance in LADDER:
        run = solver(tolerance)
        if run.stopped:
            return run, tolerance
        if run.answer is not None:
            energy, violation = program.energy_and_violation(run.answer[: program.matrix.shape[1]])
            if abs(energy - least) <= ACCURACY * max(1, abs(least)) and violation <= ACCURACY:
                return run, tolerance
    return None


def _compare(setup: Setup, family: str, config: Path) -> Row:
    deephinge = partial(_deephinge, setup, config)
    reference = deephinge(ACCURACY / 100).answer
    program = _read_program(config.parent, len(reference))
    least, form = program.energy_and_violation(reference)[0], quadratic_form(program)
    # HiGHS has one method for quadratic programs, and a choice for linear ones.
    names = [name for name in PEERS if form.p.nnz == 0 or name != "HiGHS interior point"]
    peers = {name: partial(_peer, name, form, setup.size(3, 0.5)) for name in names}
    found = {name: result for name, peer in peers.items() if (result := _descend(peer, program, least))}
    own = _descend(deephinge, program, least)
    if own is None or not found:
        return {"Model": family, "Seconds": f"{FAILED}: no peer finds our least energy"}
    best = min(found, key=lambda name: found[name][0].seconds)
    ours, theirs = setup.in_turns(partial(deephinge, own[1]), partial(peers[best], found[best][1]))
    times = {name: found[name][0].time() if name in found else "inexact" for name in names} | {best: theirs.time()}
    return {
        "Model": family,
        "Ground rules": len(program.constants),
        "Times faster": ratio(theirs, ours),
        "Seconds": ours.time(),
        **{name: times.get(name) for name in PEERS},
        "MB": ours.memory(),
        "The best peer's MB": theirs.memory(),
    }


def solves(setup: Setup) -> Iterator[Row]:
    for family, config in every_family(setup.size(30_000, 3000), setup.scratch, setup.size(setup.jester, None)):
        yield _compare(setup, family, config)
