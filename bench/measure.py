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
ADDITION = ROOT / "datasets/mnist-addition/addition.yaml"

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
        if command[0] == "timeout" and done.returncode == 124:
            raise subprocess.TimeoutExpired(words, float(str(command[1])))
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(words[3:])} failed:\n{done.stderr[-2000:]}")
        runs.append(json.loads(done.stdout))
    return Measurement(*(statistics.median(column) for column in zip(*runs, strict=True)))


def pin_to_one_core() -> None:
    """Child processes inherit this."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def keep_freed_memory() -> None:
    """By default glibc hands PyTorch's large tensors back to the kernel, and each step pays to fault them in again."""
    import ctypes  # Here, so that the launcher stays small.

    trim_threshold, mmap_max = -1, -4
    for parameter, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0)):
        ctypes.CDLL(None).mallopt(parameter, value)


def prepare_additions(build: Path, mnist: Path, output: Path, count: int, *options: object) -> Path:
    """A dataset of `count` training additions, with a test split too small to matter."""
    sizes = ("--train", count, "--test", 10)
    measure([build / "deephinge", "prepare", "mnist-addition", "--mnist", mnist, "--output", output, *sizes, *options])
    return output


def mnist_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add_common_arguments(parser)
    parser.add_argument("--mnist", type=Path, required=True, help="the folder of the four IDX files")
    parser.add_argument("--effort", type=float, default=1.0, help="a factor on the length of each measurement")
    return parser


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
