"""What the Python benchmarks have in common: one core, processor time, the program, and Markdown tables."""

import argparse
import ctypes
import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ADDITION = ROOT / "datasets/mnist-addition/addition.yaml"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--mnist", type=Path, required=True, help="the folder of the four IDX files")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="CMake's build folder")
    parser.add_argument("--effort", type=float, default=1.0, help="a factor on the length of each measurement")
    return parser


def pin_to_one_core() -> None:
    """Child processes inherit this."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def keep_freed_memory() -> None:
    """By default glibc hands PyTorch's large tensors back to the kernel, and each step pays to fault them in again."""
    trim_threshold, mmap_max = -1, -4
    for parameter, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0)):
        ctypes.CDLL(None).mallopt(parameter, value)


def seconds_per_call(work: Callable[[], object], duration: float) -> float:
    """Mean processor time, after two calls to warm up."""
    work()
    work()
    calls, start = 0, time.process_time()
    while calls == 0 or time.process_time() - start < duration:
        work()
        calls += 1
    return (time.process_time() - start) / calls


def run(*command: object) -> tuple[str, float]:
    """A command's standard output and processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare_additions(build: Path, mnist: Path, output: Path, count: int, *options: object) -> Path:
    """A dataset of `count` training additions, with a test split too small to matter."""
    sizes = ("--train", count, "--test", 10)
    run(build / "deephinge", "prepare", "mnist-addition", "--mnist", mnist, "--output", output, *sizes, *options)
    return output


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print()
