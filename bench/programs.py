"""Ground programs as sparse matrices, and the general-purpose solvers that can minimise them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import clarabel
import highspy
import numpy as np
import osqp
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]


class Kind(IntEnum):
    """What a row costs, in the order of solve::RowKind."""

    HINGE = 0
    SQUARED_HINGE = 1
    ABSOLUTE = 2
    SQUARE = 3
    LINEAR = 4
    INEQUALITY = 5
    EQUALITY = 6


@dataclass(frozen=True)
class Program:
    """Rows d = matrix · y + constants, over y in [0, 1]."""

    matrix: sparse.csr_matrix
    constants: Vector
    kinds: NDArray[Any]
    weights: Vector

    def of(self, *kinds: Kind) -> NDArray[np.bool_]:
        return np.isin(self.kinds, kinds)

    def energy_and_violation(self, values: Vector) -> tuple[float, float]:
        distance = self.matrix @ np.clip(values, 0, 1) + self.constants
        cost = np.where(self.of(Kind.ABSOLUTE, Kind.SQUARE, Kind.EQUALITY), abs(distance), np.maximum(distance, 0))
        cost = np.where(self.of(Kind.LINEAR), distance, cost) ** np.where(
            self.of(Kind.SQUARED_HINGE, Kind.SQUARE), 2, 1
        )
        hard = self.of(Kind.INEQUALITY, Kind.EQUALITY)
        return float(self.weights[~hard] @ cost[~hard]), float(cost[hard].max(initial=0))


@dataclass(frozen=True)
class Quadratic:
    """Minimise ½ xᵀPx + q·x, with Ax ≤ b, the first `equalities` rows exactly, and low ≤ x ≤ high."""

    p: sparse.csc_matrix
    q: Vector
    a: sparse.csc_matrix
    b: Vector
    equalities: int
    low: Vector
    high: Vector


def quadratic_form(program: Program) -> Quadratic:
    """The variables, then a slack for each row with a corner in the box. Other weighted rows go into the objective."""
    matrix, constants, weights = program.matrix, program.constants, program.weights
    never_negative = matrix.minimum(0) @ np.ones(matrix.shape[1]) + constants >= 0
    squares = program.of(Kind.SQUARE) | (program.of(Kind.SQUARED_HINGE) & never_negative)
    lines = program.of(Kind.LINEAR) | (program.of(Kind.HINGE) & never_negative)
    cornered = program.of(Kind.HINGE, Kind.SQUARED_HINGE, Kind.ABSOLUTE) & ~squares & ~lines
    squared = program.of(Kind.SQUARED_HINGE)[cornered]

    slacks = -sparse.identity(len(constants), format="csc")[:, np.flatnonzero(cornered)].tocsr()
    above, below = sparse.hstack([matrix, slacks]).tocsr(), sparse.hstack([-matrix, slacks]).tocsr()
    equal, at_most, absolute = (
        program.of(Kind.EQUALITY),
        program.of(Kind.INEQUALITY) | cornered,
        program.of(Kind.ABSOLUTE),
    )
    curvature = matrix.T @ sparse.diags(2 * weights * squares) @ matrix
    p = sparse.block_diag([curvature, sparse.diags(2 * weights[cornered] * squared)], format="csc")
    p.eliminate_zeros()
    return Quadratic(
        p=p,
        q=np.concatenate([matrix.T @ (weights * (lines + 2 * constants * squares)), weights[cornered] * ~squared]),
        a=sparse.vstack([above[equal], above[at_most], below[absolute]], format="csc"),
        b=np.concatenate([-constants[equal], -constants[at_most], constants[absolute]]),
        equalities=int(equal.sum()),
        low=np.concatenate([np.zeros(matrix.shape[1]), np.where(squared, -np.inf, 0)]),
        high=np.concatenate([np.ones(matrix.shape[1]), np.full(len(squared), np.inf)]),
    )


# The seconds of a solver's set-up and solve; and the point found, or nothing if it proved that there is none.
Answer = tuple[float, Vector | None]


def _row_floors(form: Quadratic) -> Vector:
    return np.where(np.arange(len(form.b)) < form.equalities, form.b, -np.inf)


def solve_with_clarabel(form: Quadratic, tolerance: float) -> Answer:
    identity = sparse.identity(len(form.q), format="csr")
    floored, capped = np.isfinite(form.low), np.isfinite(form.high)
    a = sparse.vstack([form.a, -identity[floored], identity[capped]], format="csc")
    b = np.concatenate([form.b, -form.low[floored], form.high[capped]])
    cones = [clarabel.ZeroConeT(form.equalities), clarabel.NonnegativeConeT(len(b) - form.equalities)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    upper = sparse.triu(form.p, format="csc")
    start = time.perf_counter()
    solution = clarabel.DefaultSolver(upper, form.q, a, b, cones, settings).solve()
    seconds = time.perf_counter() - start
    return seconds, None if "Infeasible" in str(solution.status) else np.array(solution.x)


def solve_with_osqp(form: Quadratic, tolerance: float) -> Answer:
    bounded = np.isfinite(form.low)
    a = sparse.vstack([form.a, sparse.identity(len(form.q), format="csr")[bounded]], format="csc")
    low, high = np.concatenate([_row_floors(form), form.low[bounded]]), np.concatenate([form.b, form.high[bounded]])
    solver = osqp.OSQP()
    start = time.perf_counter()
    solver.setup(form.p, form.q, a, low, high, eps_abs=tolerance, eps_rel=tolerance, max_iter=10**8, verbose=False)
    result = solver.solve(raise_error=False)
    return time.perf_counter() - start, None if "infeasible" in result.info.status else result.x


def solve_with_highs(form: Quadratic, tolerance: float, method: str) -> Answer:
    solver = highspy.Highs()
    solver.silent()
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance", "ipm_optimality_tolerance"):
        solver.setOptionValue(option, tolerance)
    solver.setOptionValue("solver", method)
    solver.setOptionValue("run_crossover", "off")
    rows, lower = form.a.tocsr(), sparse.tril(form.p, format="csc")
    solver.addVars(len(form.q), form.low, form.high)
    solver.changeColsCost(len(form.q), np.arange(len(form.q), dtype=np.int32), form.q)
    solver.addRows(len(form.b), _row_floors(form), form.b, rows.nnz, rows.indptr, rows.indices, rows.data)
    if lower.nnz > 0:
        solver.passHessian(len(form.q), lower.nnz, 1, lower.indptr, lower.indices, lower.data)
    start = time.perf_counter()
    solver.run()
    seconds = time.perf_counter() - start
    solution = solver.getSolution()
    return seconds, np.array(solution.col_value) if solution.value_valid else None


PEERS: Mapping[str, Callable[[Quadratic, float], Answer]] = {
    "Clarabel": solve_with_clarabel,
    "OSQP": solve_with_osqp,
    "HiGHS": lambda form, tolerance: solve_with_highs(form, tolerance, "choose"),
    "HiGHS interior point": lambda form, tolerance: solve_with_highs(form, tolerance, "ipm"),
}
