"""How training on MNIST addition scales with threads, ranks and examples, and a projection to many ranks."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from measure import ADDITION, FAILED, Row, Run, Setup, ratio

STEP_PARTS = ("network", "solve", "communicate", "update")
LENET_PARAMETERS = 44_426
BLOCK = 8  # Additions; a rank needs at least one block of a batch.
# Seconds for a message, and bytes a second. These are assumed, not measured.
NETWORKS = {"100 Gb/s InfiniBand": (2e-6, 12e9), "10 Gb/s Ethernet": (30e-6, 1.2e9)}


def _epoch(setup: Setup, data: Path, batch: int, ranks: int = 1, threads: int = 1) -> Run:
    words = ("train", ADDITION, "--data", data, "--epochs", 1, "--batch", batch, "--threads", threads)
    return setup.into("run", *words, ranks=ranks)


def _step(setup: Setup, data: Path, batch: int, ranks: int, threads: int, parts: tuple[str, ...] = STEP_PARTS) -> Run:
    run = _epoch(setup, data, batch, ranks, threads)
    return replace(run, seconds=sum(run.answer["seconds"][part] for part in parts) / run.answer["training"]["steps"])


def _same_parameters(run: Run, first: Run) -> str:
    return "same" if run.answer["parameters_hash"] == first.answer["parameters_hash"] else f"{FAILED}: different"


def speed_ups(setup: Setup) -> Iterator[Row]:
    data = setup.additions("data.h5", setup.size(30_000, 10_000))
    layouts = {"one thread": (1, 1), "two threads": (1, 2), "two ranks": (2, 1)}
    for batch in (32, 256):
        runs = setup.in_turns(*(partial(_step, setup, data, batch, *layout) for layout in layouts.values()))
        for layout, run in zip(layouts, runs, strict=True):
            yield {
                "Batch": f"{batch}, {layout}",
                "ms a step": run.time(1e-3),
                "Times faster": ratio(runs[0], run),
                "MB a rank": run.memory(),
                "Parameters": _same_parameters(run, runs[0]),
            }


def sizes(setup: Setup) -> Iterator[Row]:
    """Beyond the machine's cores, only the memory means anything."""
    for size, counts in setup.size(((100_000, (1,)), (1_000_000, (1, 2, 4))), ((20_000, (1, 2)),)):
        data = setup.additions("data.h5", size)
        runs = setup.in_turns(*(partial(_epoch, setup, data, 1024, ranks) for ranks in counts))
        for ranks, run in zip(counts, runs, strict=True):
            yield {
                "Additions": size,
                "Ranks": ranks,
                "Seconds": run.time(),
                "MB of the largest rank": run.memory(),
                "Parameters": _same_parameters(run, runs[0]),
            }


def projection(setup: Setup) -> Iterator[Row]:
    """The efficiency of one-core ranks: work / (work + serial part + messages).

    The gradient's allreduce takes 2 log2(ranks) messages, sends 16 bytes a parameter and adds once. The two checks for
    failure and the broadcast of the rule weights take 4 log2(ranks) short messages.
    """
    data = setup.additions("data.h5", setup.size(20_000, 5000))
    work, rest = setup.in_turns(
        partial(_step, setup, data, 32, 1, 1, STEP_PARTS[:2]), partial(_step, setup, data, 32, 2, 1, STEP_PARTS[2:])
    )
    example = work.seconds / 32
    for name, (latency, bandwidth) in NETWORKS.items():
        for ranks in (16, 128, 1024):
            overhead = rest.seconds + 6 * math.log2(ranks) * latency + 16 * LENET_PARAMETERS / bandwidth
            yield {
                "Network": name,
                "Ranks": ranks,
                **{
                    f"{each} a rank": f"{each * example / (each * example + overhead):.0%}" for each in (BLOCK, 32, 128)
                },
                "Batch for 80%": BLOCK * math.ceil(4 * overhead / example / BLOCK) * ranks,
                "c, µs": work.time(32e-6),
                "u, µs": rest.time(1e-6),
            }
