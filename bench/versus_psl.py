"""Whole processes, from text files to text files: deephinge beside PSL, both at their defaults."""

import math
from collections.abc import Iterator
from functools import partial
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

from energy import energy_and_violation
from families import every_family, write_family
from measure import Row, Run, Setup, ground_rules, launch, ratio, within

# PSL stops near the optimum, and may end below it because it breaks the hard rules a little.
MOST_ABOVE, MOST_BELOW, PSL_VIOLATION = 0.05, 0.005, 0.01
# Draws of many-rules-linear differ threefold in our time. This is the slowest of the seeds 11 to 16.
HARD_SEED = 13


def run_psl(config: Path, limit: float | None = None) -> Run:
    jar = distribution("pslpython").locate_file("pslpython/psl-runtime.jar")
    return launch("java", "-cp", jar, "org.linqs.psl.runtime.Runtime", config, limit=limit)


def _compare(setup: Setup, family: str, config: Path) -> Row:
    ours, theirs = setup.in_turns(
        partial(setup.into, "deephinge", "--config", config), partial(run_psl, config, setup.size(360, 10))
    )
    energy, violation = energy_and_violation(config, setup.scratch / "deephinge")
    if not math.isclose(energy, ours.answer["energy"], rel_tol=1e-5):
        raise RuntimeError(f"{family}: the predictions have the energy {energy}, not {ours.answer['energy']}")
    row = {
        "Model": family,
        "Ground rules": ground_rules(ours.answer),
        "Seconds": ours.time(),
        "PSL seconds": theirs.time(),
        "Times faster": ratio(theirs, ours),
        "MB": ours.memory(),
        "PSL MB": theirs.memory(),
        "Times smaller": ratio(theirs, ours, "megabytes"),
        "Energy": f"{energy:.7g}",
        "Violation": within(violation, 2e-6),
    }
    if not theirs.stopped:
        their_energy, their_violation = energy_and_violation(config, config.parent / "inferred")
        excess = (their_energy - energy) / max(1, energy)
        row["PSL's energy is higher by"] = within(excess, MOST_ABOVE if excess > 0 else MOST_BELOW)
        row["PSL's violation"] = within(their_violation, PSL_VIOLATION)
    return row


def large(setup: Setup) -> Iterator[Row]:
    rows = setup.size(1_100_000, 100_000)
    for family, config in islice(every_family(rows, setup.scratch, setup.jester), setup.size(None, 2)):
        yield _compare(setup, family, config)
    if not setup.quick:
        hard = write_family("many-rules-linear", rows, setup.scratch / "hard", seed=HARD_SEED)
        yield _compare(setup, "many-rules-linear, a hard draw", hard)


def small(setup: Setup) -> Iterator[Row]:
    yield _compare(setup, "tiny", write_family("classification", 1000, setup.scratch / "tiny"))
    for family, config in every_family(setup.size(10_000, 3000), setup.scratch):
        yield _compare(setup, family, config)
