"""Whole processes, from text files to text files: deephinge beside PSL, or with --alone its growth with size."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from energy import energy_and_violation
from families import add_family_arguments, write_project
from measure import Measurement, Row, add_common_arguments, measure, report

PSL_LIMIT = 90  # Seconds.


def _run_deephinge(build: Path, config: Path, repeats: int) -> tuple[Measurement, int]:
    """Also returns the number of ground rules."""
    output = config.parent / "deephinge"
    measured = measure([build / "deephinge", "--config", config, "--output", output], repeats)
    return measured, sum(rule["ground_rules"] for rule in json.loads((output / "summary.json").read_text())["rules"])


def _run_psl(config: Path, repeats: int) -> Measurement | None:
    """Nothing if it is stopped at the limit."""
    jar = distribution("pslpython").locate_file("pslpython/psl-runtime.jar")
    try:
        return measure(["timeout", PSL_LIMIT, "java", "-cp", jar, "org.linqs.psl.runtime.Runtime", config], repeats)
    except subprocess.TimeoutExpired:
        return None


def compare(build: Path, family: str, rows: int, repeats: tuple[int, int] = (5, 1), jester: Path | None = None) -> Row:
    """Both engines at their defaults. `repeats` are deephinge's and PSL's."""
    with tempfile.TemporaryDirectory() as scratch:
        config = write_project(family, rows, Path(scratch), jester=jester)
        ours, ground_rules = _run_deephinge(build, config, repeats[0])
        theirs = _run_psl(config, repeats[1])
        our_energy, our_violation = energy_and_violation(config, config.parent / "deephinge")
        their_answer = energy_and_violation(config, config.parent / "inferred") if theirs else None
    return {
        "Model": family,
        "Ground rules": ground_rules,
        "Seconds": ours.seconds,
        "PSL seconds": theirs.seconds if theirs else f"over {PSL_LIMIT}",
        "Times faster": theirs.seconds / ours.seconds if theirs else f"over {int(PSL_LIMIT / ours.seconds)}",
        "MB": ours.peak_megabytes,
        "PSL MB": theirs.peak_megabytes if theirs else None,
        "Energy": f"{our_energy:.8g}",
        "PSL energy": f"{their_answer[0]:.8g}" if their_answer else None,
        "Violation": our_violation,
        "PSL violation": their_answer[1] if their_answer else None,
    }


def growth(build: Path, family: str, sizes: Sequence[int], repeats: int = 3, jester: Path | None = None) -> list[Row]:
    rows: list[Row] = []
    first = None
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            config = write_project(family, size, Path(scratch), jester=jester)
            measured, ground_rules = _run_deephinge(build, config, repeats)
        first = first or measured
        rows.append(
            {
                "Model": family,
                "Ground rules": ground_rules,
                "Seconds": measured.seconds,
                "Processor seconds": measured.processor_seconds,
                "Times the first": measured.seconds / first.seconds,
                "MB": measured.peak_megabytes,
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    add_family_arguments(parser, ["classification", "classification-linear", "links"], 1_100_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--psl-repeats", type=int, default=1)
    parser.add_argument("--alone", action="store_true", help="do not run PSL")
    given = parser.parse_args()
    rows: list[Row] = []
    for family in given.families:
        if given.alone:
            rows += growth(given.build, family, given.rows, given.repeats, given.jester)
        else:
            repeats = (given.repeats, given.psl_repeats)
            rows += [compare(given.build, family, size, repeats, given.jester) for size in given.rows]
    report(rows, given.json)


if __name__ == "__main__":
    main()
