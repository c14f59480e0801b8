"""Times whole processes, and reports rows of results as Markdown or JSON."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Row = Mapping[str, str | int | float | None]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def measure(command: Sequence[object], repeats: int = 1) -> Measurement:
    """The medians of some runs. Raises RuntimeError if one fails.

    The kernel counts a parent's memory in its child's peak, so the command is started by a small launcher: this file.
    """
    runs = []
    for _ in range(repeats):
        words = [sys.executable, "-S", __file__, *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(words[3:])} failed:\n{done.stderr[-2000:]}")
        runs.append(json.loads(done.stdout))
    return Measurement(*(statistics.median(column) for column in zip(*runs, strict=True)))


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's build folder")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")


def markdown(rows: Sequence[Row]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)

    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, ["---"] * len(header), *([cell(row.get(key)) for key in header] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def report(rows: Sequence[Row], path: Path | None) -> None:
    print(markdown(rows))
    if path:
        path.write_text(json.dumps(rows, indent=1) + "\n")


def _launch(command: list[str]) -> int:
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    print(json.dumps([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(_launch(sys.argv[1:]))
