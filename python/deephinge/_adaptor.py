"""What the trainer asks of a network that Python runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Role = Literal["descended", "statistic", "frozen"]


class Adaptor:
    """A network without parameters, which cannot run. All calls come on the thread that called the model."""

    trains_itself = False
    """Whether it owns its optimiser. It then runs on the root, and a pass has all entities, in their order."""

    def tensors(self) -> Sequence[tuple[str, Sequence[int], Role]]:
        """Names and shapes in the order of the flat vector: the descended, then the statistics, then the frozen."""
        return []

    def read(self) -> Sequence[Floats]:
        """The values of those tensors."""
        return []

    def write(self, flat: Floats) -> None:
        """Takes these values for them."""

    def begin_training(self, flat: Floats, step: int, steps_per_epoch: int) -> None:
        """`flat` is the optimiser's own memory, which it changes between passes."""

    def end_training(self) -> None:
        """Called unless training fails."""

    def release(self) -> None:
        """Called after training, however it ended."""

    def forward(self, predicate: str, features: Floats, training: bool, key: int, gumbel: float) -> Floats:
        """A value from 0 to 1 for each row and class. Training makes one call for each predicate and step."""
        raise NotImplementedError

    def backward(self, predicate: str, gradient: Floats) -> Sequence[Floats | None]:
        """The gradient of each descended tensor, or None for zeros, given that of the predicate's last outputs."""
        raise NotImplementedError


class ExternalNetwork(ABC):
    """A network of another library, which a user gives to a model."""

    @abstractmethod
    def adaptor(self) -> Adaptor:
        """A new one, for the network as it is now."""

    @abstractmethod
    def identities(self) -> Sequence[int]:
        """Equal numbers mark the tensors that two networks have in common and that training changes."""
