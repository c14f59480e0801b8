"""How training on MNIST addition scales with threads, ranks and examples, and a projection to many ranks."""

import argparse
import json
import math
import statistics
import tempfile
from pathlib import Path
from typing import Any

from measure import ADDITION, Row, add_common_arguments, measure, prepare_additions, report

MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-n")
STEP_PARTS = ("network", "solve", "communicate", "update")
LENET_PARAMETERS = 44_426
BLOCK = 8  # Additions; a rank needs at least one block of a batch.
# Seconds for a message, and bytes a second. These are assumed, not measured.
NETWORKS = {"100 Gb/s InfiniBand": (2e-6, 12e9), "10 Gb/s Ethernet": (30e-6, 1.2e9)}


def summary_of(build: Path, words: list[object], data: Path, ranks: int, threads: int) -> Any:
    output = data.with_suffix("")
    launcher = (*MPIRUN, ranks) if ranks > 1 else ()
    measure(
        [
            *launcher,
            build / "deephinge",
            *words,
            "--data",
            data,
            "--output",
            output,
            "--overwrite",
            "--threads",
            threads,
        ]
    )
    return json.loads((output / "summary.json").read_text())


def train(build: Path, data: Path, batch: int, ranks: int = 1, threads: int = 1) -> Any:
    return summary_of(build, ["train", ADDITION, "--epochs", 1, "--batch", batch], data, ranks, threads)


def step_seconds(summary: Any, parts: tuple[str, ...] = STEP_PARTS) -> float:
    return float(sum(summary["seconds"][part] for part in parts) / summary["training"]["steps"])


def speed_rows(build: Path, data: Path, repeats: int) -> list[Row]:
    """The median step, with the layouts taking turns."""
    rows: list[Row] = []
    for batch in (32, 256):
        runs = [
            [step_seconds(train(build, data, batch, *layout)) for layout in ((1, 1), (1, 2), (2, 1))]
            for _ in range(repeats)
        ]
        one, threads, ranks = (statistics.median(column) for column in zip(*runs, strict=True))
        spread = max(max(column) / min(column) - 1 for column in zip(*runs, strict=True))
        rows.append(
            {
                "Batch": batch,
                "One thread, ms a step": one * 1e3,
                "Two threads, speed-up": one / threads,
                "Two ranks, speed-up": one / ranks,
                "Spread": f"{spread:.0%}",
            }
        )
    return rows


def size_rows(build: Path, mnist: Path, folder: Path, sizes: list[int], most_ranks: int) -> list[Row]:
    """One epoch at a batch of 1,024. Beyond the machine's cores, only the memory means anything."""
    rows: list[Row] = []
    for size in sizes:
        data = prepare_additions(build, mnist, folder / "large.h5", size)
        for ranks in (2**power for power in range(most_ranks.bit_length() if size == sizes[-1] else 1)):
            summary = train(build, data, 1024, ranks)
            rows.append(
                {
                    "Additions": size,
                    "Ranks": ranks,
                    "Seconds": summary["seconds"]["total"],
                    "MB of the largest rank": summary["machine"]["peak_megabytes"],
                }
            )
    return rows


def projection_rows(build: Path, data: Path) -> list[Row]:
    """The efficiency of one-core ranks: work / (work + serial part + messages).

    The gradient's allreduce takes 2 log2(ranks) messages, sends 16 bytes a parameter and adds once. The two checks for
    failure and the broadcast of the rule weights take 4 log2(ranks) short messages.
    """
    summary = train(build, data, 32)
    example = step_seconds(summary, ("network", "solve")) / 32
    serial = step_seconds(summary, ("update", "communicate"))
    local = step_seconds(train(build, data, 32, 2), ("update", "communicate")) - serial
    rows: list[Row] = []
    for name, (latency, bandwidth) in NETWORKS.items():
        for ranks in (16, 128, 1024):
            overhead = serial + max(local, 0) + 6 * math.log2(ranks) * latency + 16 * LENET_PARAMETERS / bandwidth
            efficiency = {
                f"{each} a rank": f"{each * example / (each * example + overhead):.0%}" for each in (BLOCK, 32, 128)
            }
            needed = BLOCK * math.ceil(4 * overhead / example / BLOCK)
            rows.append({"Network": name, "Ranks": ranks, **efficiency, "Batch for 80%": needed * ranks})
    print(
        f"Measured: {example * 1e6:.1f} µs an addition; a step's update, {serial * 1e6:.0f} µs; "
        f"its messages between two ranks of one node, with waiting, {local * 1e6:.0f} µs.\n"
    )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("table", choices=["speed", "size", "projection"])
    parser.add_argument("--mnist", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--most-ranks", type=int, default=4)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.table == "size":
            rows = size_rows(given.build, given.mnist, Path(scratch), given.sizes, given.most_ranks)
        else:
            data = prepare_additions(given.build, given.mnist, Path(scratch, "data.h5"), 30_000)
            rows = (
                speed_rows(given.build, data, given.repeats)
                if given.table == "speed"
                else projection_rows(given.build, data)
            )
    report(rows, given.json)


if __name__ == "__main__":
    main()
