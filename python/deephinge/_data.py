"""Facts and features in memory, and their way to and from the library's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from deephinge import _core
from deephinge._messages import InputError

if TYPE_CHECKING:
    import pandas

Rows = Any
"""A pandas frame, a NumPy array (structured or not), a sequence of tuples or of single ids, or Atoms."""
_Cells = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Features:
    """What a deep predicate's network reads.

    `values` is an array, a frame or a SciPy sparse matrix, with a row for each entity on its first axis and up to three
    more axes. Unsigned bytes with three or four axes are images, and are divided by 255. `ids` has each entity's
    arguments, which are all the predicate's but the class; by default they are 0, 1, 2 and so on.
    """

    values: Any
    ids: Rows = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Data:
    """One split, by predicate. A row has the arguments, and may end in a value from 0 to 1, by default 1."""

    observations: Mapping[str, Rows] = field(default_factory=dict)
    targets: Mapping[str, Rows] = field(default_factory=dict)
    truth: Mapping[str, Rows] = field(default_factory=dict)
    features: Mapping[str, Any] = field(default_factory=dict)
    """Features, or just their values."""


@dataclass(frozen=True, eq=False)
class Atoms:
    """A predicate's atoms. An argument's column holds integers if all its ids are integers, and otherwise strings."""

    arguments: tuple[NDArray[Any], ...]
    values: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.values)

    def to_dict(self) -> dict[tuple[Any, ...], float]:
        rows = zip(*(column.tolist() for column in self.arguments), strict=True)
        return dict(zip(rows, self.values.tolist(), strict=True))

    def to_frame(self, columns: Sequence[str] | None = None) -> "pandas.DataFrame":
        """With a column for each argument, by default named 0, 1 and so on, and then "value"."""
        import pandas

        names = range(len(self.arguments)) if columns is None else columns
        return pandas.DataFrame({**dict(zip(names, self.arguments, strict=True)), "value": self.values})


def atoms_of(table: "_core.Table") -> Atoms:
    codes, texts, values = table
    # A negative code counts from the end of these.
    words = np.array(texts[::-1], dtype=object)
    return Atoms(tuple(_decode(column, words) for column in codes.T), values)


def _decode(codes: NDArray[np.int64], words: _Cells) -> _Cells:
    named = codes < 0
    if not named.any():
        return codes
    cells = np.empty(len(codes), dtype=object)
    cells[named] = words[codes[named]]
    cells[~named] = codes[~named].astype(str)
    try:
        numbers = cells.astype(np.int64)
    except (ValueError, OverflowError):
        return cells
    return numbers if (numbers.astype(str) == cells).all() else cells


def tables_of(data: Data, split: _core.Split, model: _core.Model) -> "_core.GivenTables":
    facts = [
        _facts(partition, rows, *model.find_predicate(name))
        for partition in (_core.Partition.observations, _core.Partition.targets, _core.Partition.truth)
        for name, rows in _by_predicate(data, partition.name)
    ]
    features = [_features(given, *model.find_predicate(name)) for name, given in _by_predicate(data, "features")]
    return split, facts, features


def _by_predicate(data: Data, part: str) -> Iterator[tuple[str, Any]]:
    given = getattr(data, part)
    if not isinstance(given, Mapping):
        raise InputError(f"{part} must be a dict by predicate; found {type(given).__name__}")
    return ((str(name), rows) for name, rows in given.items())


def _columns(rows: Rows, where: str) -> list[_Cells]:
    if isinstance(rows, Atoms):
        return [*rows.arguments, rows.values]
    if hasattr(rows, "iloc") and rows.ndim == 2:
        return [np.asarray(column) for _, column in rows.items()]
    if isinstance(rows, Sequence) and not isinstance(rows, str | bytes):
        return _columns_of_sequence(rows, where)
    array = np.asarray(rows)
    if array.dtype.names is not None and array.ndim == 1:
        return [array[name] for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise InputError(f"{where}: give a frame, a list or an array of rows; found {type(rows).__name__}{array.shape}")
    return [array] if array.ndim == 1 else list(array.T)


def _columns_of_sequence(rows: Sequence[Any], where: str) -> list[_Cells]:
    rows = [row if isinstance(row, tuple | list | np.ndarray) else (row,) for row in rows]
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"{where}, row {number}: {row!r} has {len(row)} cells, but row 0 has {len(rows[0])}")
    return [np.fromiter(cells, dtype=object, count=len(rows)) for cells in zip(*rows, strict=True)]


def _argument(cells: _Cells, where: str) -> "_core.Column":
    """The library judges each cell of a list, and names any that is no id."""
    if cells.ndim != 1 or cells.dtype.kind in "mMV":
        raise InputError(f"{where}: ids must be strings or integers; found a column of {cells.dtype}")
    if cells.dtype.kind in "iu" and np.can_cast(cells.dtype, np.int64):
        return np.ascontiguousarray(cells, dtype=np.int64)
    listed: list[Any] = cells.tolist()
    return listed


def _row(columns: Sequence[_Cells], number: int) -> str:
    return ", ".join(repr(column[number : number + 1].tolist()[0]) for column in columns)


def _real(values: Any, dtype: type[np.floating[Any]]) -> NDArray[Any] | None:
    """Nothing unless they make an array of real numbers. None becomes NaN, and too large a number infinite."""
    try:
        array = np.asarray(values)
        with np.errstate(over="ignore"):
            return np.asarray(array, dtype=dtype, order="C") if array.dtype.kind in "biufO" else None
    except (TypeError, ValueError, OverflowError):
        return None


def _facts(partition: _core.Partition, rows: Rows, number: int, name: str, arity: int, _: int) -> "_core.GivenRows":
    where = f"{partition.name} of {name}"
    columns = _columns(rows, where)
    if not columns or len(columns[0]) == 0:
        return partition, number, [[]] * arity, np.empty(0)
    if len(columns) not in (arity, arity + 1):
        found = f"{len(columns)} columns, as in ({_row(columns[:8], 0)})"
        raise InputError(f"{where}: {name} takes {arity} arguments and an optional value; found {found}")
    values = _real(columns[arity], np.float64) if len(columns) > arity else np.ones(len(columns[0]))
    if values is None or values.ndim != 1:
        bad = next((i for i, value in enumerate(columns[arity]) if _real([value], np.float64) is None), 0)
        raise InputError(f"{where}, row {bad}: the value in ({_row(columns, bad)}) must be a number from 0 to 1")
    return partition, number, [_argument(column, where) for column in columns[:arity]], values


def _features(given: Any, number: int, name: str, arity: int, classes: int) -> "_core.GivenFeatures":
    where = f"features of {name}"
    if classes == 0:
        raise InputError(f"{where}: only a deep predicate has features")
    values, ids = (given.values, given.ids) if isinstance(given, Features) else (given, None)
    shape: Sequence[int] = getattr(values, "shape", (len(values),) if isinstance(values, list | tuple) else ())
    if len(shape) == 0:
        raise InputError(f"{where}: give an array with a row for each entity; found {type(values).__name__}")
    columns = [np.arange(shape[0])] if ids is None else _columns(ids, f"ids of {name}")
    if len(columns) != arity - 1 or len(columns[0]) != shape[0]:
        found = f"{len(columns[0]) if columns else 0} of {len(columns)}"
        raise InputError(f"{where}: {shape[0]} rows need as many ids, of {arity - 1} arguments each; found {found}")
    arguments = [_argument(column, f"ids of {name}") for column in columns]
    if hasattr(values, "tocsr"):
        return number, arguments, list(shape[1:]), *_sparse(values, where)
    dense = _dense(values, columns, where)
    return number, arguments, list(dense.shape[1:]) or [1], dense, None


def _sparse(values: Any, where: str) -> "tuple[NDArray[np.float32], _core.SparseLayout]":
    matrix = values.tocsr(copy=True)
    entries = _real(matrix.data, np.float32)
    if entries is None:
        raise InputError(f"{where}: they must be real numbers; found {matrix.dtype}")
    matrix.data = entries
    matrix.check_format()
    matrix.sum_duplicates()
    return matrix.data, (matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32))


def _dense(values: Any, ids: Sequence[_Cells], where: str) -> NDArray[Any]:
    if hasattr(values, "__array__"):
        values = np.asarray(values)
    elif all(getattr(row, "dtype", None) == np.uint8 and row.shape == values[0].shape for row in values):
        values = np.array(values)
    if getattr(values, "dtype", None) == np.uint8 and values.ndim > 2:
        return np.ascontiguousarray(values)
    dense = _real(values, np.float32)
    if dense is not None:
        return dense
    rows = [_real(row, np.float32) for row in values]
    for number, row in enumerate(rows):
        if row is None:
            raise InputError(f"{where}: those of the entity {_row(ids, number)} must be real numbers")
        if row.shape != np.shape(values[0]):
            first = f"the first has {np.shape(values[0])}"
            raise InputError(f"{where}: the entity {_row(ids, number)} has the shape {row.shape}, but {first}")
    return _dense(list(values), ids, where) if isinstance(values, np.ndarray) else np.array(rows, dtype=np.float32)
