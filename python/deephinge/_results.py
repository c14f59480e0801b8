"""What a model's methods return."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deephinge._data import Atoms


class Record(NamedTuple):
    """A point on the curves of training."""

    step: int
    epoch: float
    loss: float
    """The mean for an example since the last record."""
    validation_score: float
    """NaN where there is none."""
    weights: list[float]


@dataclass(frozen=True)
class Fit:
    steps: int
    examples: int
    left_out: int
    """The examples whose labels break hard rules."""
    parameters_hash: str
    seconds: dict[str, float]
    """By stage: load, ground, network, solve, communicate, update and total."""
    history: list[Record] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Prediction(Mapping[str, Atoms]):
    """The MAP state by predicate. Under MPI only the root has the atoms, and every rank has the figures."""

    energy: float
    gap: float
    max_violation: float
    metrics: dict[str, Any]
    """By predicate, evaluator and figure, as in metrics["Sum"]["categorical"]["accuracy"]."""
    seconds: dict[str, float]
    atoms: dict[str, Atoms] = field(repr=False)

    def __getitem__(self, predicate: str) -> Atoms:
        return self.atoms[predicate]

    def __iter__(self) -> Iterator[str]:
        return iter(self.atoms)

    def __len__(self) -> int:
        return len(self.atoms)


class AtomValue(NamedTuple):
    text: str
    value: float
    origin: str
    """One of observed, inferred, and predicted (by a network)."""


class Push(NamedTuple):
    """A ground rule that acts on an atom."""

    ground_rule: str
    weight: float | None
    """None for a hard rule."""
    squared: bool
    force: float
    """How fast the rule's cost falls as the atom moves its way."""
    atoms: list[AtomValue]


@dataclass(frozen=True)
class Explanation:
    """Why an atom has its value. str() gives it as `deephinge explain` prints it."""

    atom: AtomValue
    decoded: float | None
    """The value that is predicted, if decoding changed it."""
    up: list[Push]
    down: list[Push]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text
