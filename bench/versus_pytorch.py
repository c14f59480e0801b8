"""The networks' passes beside PyTorch's, on each instruction set that the machine has."""

import os
from collections.abc import Iterator
from functools import partial

from machine import instruction_sets
from measure import Row, Setup, forked

HELD_TO_AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def _rows(setup: Setup, instruction_set: str) -> tuple[float, list[Row]]:
    if instruction_set == "AVX2":
        os.environ.update(HELD_TO_AVX2)
    from torch_passes import passes  # Only now, since PyTorch reads its environment once.

    return 0, list(passes(setup, instruction_set))


def networks(setup: Setup) -> Iterator[Row]:
    for instruction_set in instruction_sets(setup.build):
        yield from forked(partial(_rows, setup, instruction_set)).answer
