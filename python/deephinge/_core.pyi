import enum
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from deephinge._adaptor import Adaptor

version: str

class Split(enum.Enum):
    train = 0
    validation = 1
    test = 2

class Partition(enum.Enum):
    observations = 0
    targets = 1
    truth = 2
    entities = 3

# These names exist only for type checkers. python/src/tables.hpp says what their parts are.
Column: TypeAlias = NDArray[np.int64] | list[Any]
GivenRows: TypeAlias = tuple[Partition, int, Sequence[Column], NDArray[np.float64]]
SparseLayout: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.uint32]]
GivenFeatures: TypeAlias = tuple[
    int, Sequence[Column], Sequence[int], NDArray[np.float32] | NDArray[np.uint8], SparseLayout | None
]
GivenTables: TypeAlias = tuple[Split, Sequence[GivenRows], Sequence[GivenFeatures]]
Table: TypeAlias = tuple[NDArray[np.int64], list[str], NDArray[np.float64]]
AtomValue: TypeAlias = tuple[str, float, str]
Push: TypeAlias = tuple[str, float | None, bool, float, list[AtomValue]]
FindNetwork: TypeAlias = Callable[[str, str, dict[str, str], Path], Adaptor | None]
AnyPath: TypeAlias = str | os.PathLike[str]

class Call:
    def __init__(
        self,
        threads: int,
        progress: Callable[[str, float, str], object] | None,
        settings: Mapping[str, str],
        tables: Sequence[GivenTables],
        dataset: AnyPath | None,
        replaced: Sequence[str],
        find_network: FindNetwork,
    ) -> None: ...

class Model:
    def __init__(self, path: AnyPath, text: tuple[str, Mapping[str, str]] | None, call: Call) -> None: ...
    def find_predicate(self, name: str, /) -> tuple[int, str, int, int]: ...
    def predicates(self) -> list[str]: ...
    def rules(self) -> list[tuple[str, bool]]: ...
    def weights(self) -> list[float]: ...
    def set_weights(self, weights: Sequence[float], /) -> None: ...
    def count_facts(self, call: Call, split: Split, /) -> list[int]: ...
    def fit(
        self, call: Call, checkpoint: AnyPath | None, resume: bool
    ) -> tuple[str, list[tuple[int, float, float, float, list[float]]]]: ...
    def predict(self, call: Call, split: Split, /) -> tuple[str, dict[str, Table]]: ...
    def explain(
        self, call: Call, atom: str, split: Split, most: int, /
    ) -> tuple[AtomValue, float | None, list[Push], list[Push], str]: ...
    def state_dict(self, call: Call, network: str, /) -> dict[str, NDArray[np.float32]]: ...
    def save(self, call: Call, path: AnyPath, /) -> None: ...

class Objective:
    def __init__(self, model: Model, call: Call, /) -> None: ...
    def __len__(self) -> int: ...
    def batch_size(self) -> int: ...
    def entities(self, examples: NDArray[np.uint32], /) -> dict[str, tuple[Table, NDArray[np.float32]]]: ...
    def loss(
        self, examples: NDArray[np.uint32], weights: Sequence[float], deep: Sequence[NDArray[np.float64]], /
    ) -> tuple[float, NDArray[np.float64], list[NDArray[np.float64]]]: ...

def run_command(words: Sequence[bytes], find_network: FindNetwork, /) -> int: ...
def leave_world() -> None: ...
def rank() -> int:
    """This process's place in an MPI job, from 0. The first call of the package starts MPI."""

def ranks() -> int:
    """The size of the MPI job, or 1."""
