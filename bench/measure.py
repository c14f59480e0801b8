"""The one way in which every benchmark runs, repeats and tabulates its contenders."""

import json
import math
import os
import pickle
import signal
import statistics
import subprocess
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
ADDITION = ROOT / "datasets/mnist-addition/addition.yaml"

# A table that has this word fails the run.
FAILED = "FAILED"

Row = Mapping[str, object]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """One run, or the summary of several."""

    seconds: float
    megabytes: float
    answer: Any = None
    stopped: bool = False  # At its limit, so that the seconds and megabytes are lower bounds.
    spread: float | None = None  # Half the range of the seconds, over their median.

    def time(self, unit: float = 1) -> str:
        spread = "" if self.spread is None else f" ± {self.spread:.0%}"
        return f"{'over ' * self.stopped}{cell(self.seconds / unit)}{spread}"

    def memory(self) -> str:
        return f"{'over ' * self.stopped}{self.megabytes:,.0f}"


def launch(*command: object, limit: float | None = None) -> Run:
    """A whole process, whose answer is what it prints. Raises RuntimeError if it fails.

    The kernel counts a parent's memory in its child's peak, so GNU time stands between this process and the command.
    """
    words = [*map(str, command)] if limit is None else ["timeout", str(limit), *map(str, command)]
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(["time", "-qf%M", "-o", peak.name, *words], capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if limit is not None and done.returncode == 124:
            return Run(limit, int(peak.read()) / 1024, stopped=True)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout)


def forked(work: Callable[[], tuple[float, Any]], limit: float = 0) -> Run:
    """Work that gives its own seconds and answer, in a copy of this process: one that has its own peak, and can be
    stopped anywhere. Raises RuntimeError if it fails."""
    with tempfile.TemporaryFile() as result:
        if (child := os.fork()) == 0:
            try:
                signal.setitimer(signal.ITIMER_REAL, limit)
                pickle.dump(work(), result)
                result.flush()
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        _, status, usage = os.wait4(child, 0)
        code, megabytes = os.waitstatus_to_exitcode(status), usage.ru_maxrss / 1024
        if code == -signal.SIGALRM:
            return Run(limit, megabytes, stopped=True)
        if code != 0:
            raise RuntimeError(f"a forked process ended with {code}")
        result.seek(0)
        seconds, answer = pickle.load(result)
        return Run(seconds, megabytes, answer)


def summarise(runs: Sequence[Run]) -> Run:
    """The median time, the highest peak, and the first answer."""
    times = [run.seconds for run in runs]
    median = statistics.median(times)
    spread = (max(times) - min(times)) / 2 / median if len(times) > 1 else None
    return Run(median, max(run.megabytes for run in runs), runs[0].answer, any(run.stopped for run in runs), spread)


@dataclass(frozen=True)
class Setup:
    """What a table is given."""

    build: Path
    mnist: Path
    jester: Path | None
    neupsl: Path | None
    quick: bool
    scratch: Path

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def in_turns(self, *contenders: Callable[[], Run], patience: float = 10) -> list[Run]:
        """The contenders take turns, so that a drift in the machine's speed touches all alike. One that was stopped,
        or that has used `patience` seconds, is not run again."""
        runs: list[list[Run]] = [[] for _ in contenders]
        left = [self.size(patience, 1) for _ in contenders]
        for _ in range(self.size(3, 2)):
            for number, contender in enumerate(contenders):
                if left[number] > 0:
                    start = time.perf_counter()
                    runs[number].append(run := contender())
                    left[number] -= math.inf if run.stopped else time.perf_counter() - start
        return [summarise(own) for own in runs]

    def deephinge(self, *words: object) -> Run:
        return launch(self.build / "deephinge", *words)

    def into(self, folder: str, *words: object, ranks: int = 1) -> Run:
        """A command that writes a folder in the scratch folder. The answer is its summary."""
        launcher = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks) if ranks > 1 else ()
        overwrite = ("--overwrite",) if words[0] == "train" else ()
        run = launch(*launcher, self.build / "deephinge", *words, "--output", self.scratch / folder, *overwrite)
        return Run(run.seconds, run.megabytes, json.loads((self.scratch / folder / "summary.json").read_text()))

    def additions(self, name: str, train: int, *options: object, test: int = 10) -> Path:
        sizes = ("--train", train, "--test", test, *options)
        self.deephinge("prepare", "mnist-addition", "--mnist", self.mnist, *sizes, "--output", self.scratch / name)
        return self.scratch / name


def ground_rules(summary: Any) -> int:
    return sum(rule["ground_rules"] for rule in summary["rules"])


def ratio(theirs: Run, ours: Run, figure: str = "seconds") -> str:
    """Rounded down to three digits, so that rounding meets no goal."""
    exact = getattr(theirs, figure) / getattr(ours, figure)
    scale = 10 ** (2 - math.floor(math.log10(exact)))
    return f"{'over ' * theirs.stopped}{cell(math.floor(exact * scale) / scale)}"


def within(difference: float, tolerance: float) -> str:
    return f"{difference:.1g}" if abs(difference) <= tolerance else f"{FAILED}: {difference:.2g}"


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def markdown(rows: Iterable[Row]) -> str:
    rows = list(rows)
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, ["---"] * len(header), *([cell(row.get(key)) for key in header] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
