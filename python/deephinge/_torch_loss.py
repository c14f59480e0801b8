"""The losses as a PyTorch function, for a training loop of the user's own."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from deephinge import _core
from deephinge._adaptor import Adaptor
from deephinge._data import atoms_of
from deephinge._messages import InputError
from deephinge._model import Model, Source


@dataclass(frozen=True, eq=False)
class Batch:
    """Some examples, and their entities by deep predicate. An entity that several examples use has a row for each."""

    examples: NDArray[np.uint32]
    ids: dict[str, tuple[NDArray[Any], ...]]
    """A column for each of an entity's arguments."""
    features: dict[str, torch.Tensor]


class Loss:
    """A model's loss on its training data, as a function of the deep atoms and the rule weights.

    The data is grounded once, here. The settings choose the loss, its tolerance and its reduction. It works on this
    process alone, and never runs the model's own networks.
    """

    def __init__(self, model: Model, data: Source = None, **settings: Any) -> None:
        self._model = model
        self._core = _core.Objective(model._core, model._call({"train": data}, settings, stand_in=Adaptor()))

    def __len__(self) -> int:
        """The number of independent examples."""
        return len(self._core)

    def batch(self, examples: Iterable[int]) -> Batch:
        """The examples of these numbers, which count from 0."""
        numbers = [int(example) for example in examples]
        if not numbers or not 0 <= min(numbers) <= max(numbers) < len(self):
            raise InputError(f"a batch needs at least one example, each from 0 to {len(self) - 1}")
        members = np.array(numbers, dtype=np.uint32)
        entities = self._core.entities(members)
        ids = {name: atoms_of(table).arguments for name, (table, _) in entities.items()}
        return Batch(members, ids, {name: torch.from_numpy(features) for name, (_, features) in entities.items()})

    def batches(self, generator: torch.Generator | None = None) -> Iterator[Batch]:
        """One epoch in random order, in batches of the setting `batch`."""
        order = torch.randperm(len(self), generator=generator)
        return (self.batch(part.tolist()) for part in torch.split(order, self._core.batch_size() or len(self)))

    def __call__(
        self, batch: Batch, atoms: Mapping[str, torch.Tensor], weights: torch.Tensor | None = None
    ) -> torch.Tensor:
        """`atoms` has, for each deep predicate, values from 0 to 1 with a row for each of the batch's entities and a
        column for each class. `weights` are those of the model's weighted rules, by default the model's own.
        """
        if atoms.keys() != batch.features.keys():
            raise InputError(f"the loss needs the atoms of {list(batch.features)}; found {list(atoms)}")
        for name, features in batch.features.items():
            shape = (len(features), self._model._core.find_predicate(name)[3])
            if atoms[name].shape != shape or not atoms[name].is_floating_point():
                found = f"{atoms[name].dtype} of shape {tuple(atoms[name].shape)}"
                raise InputError(f"the atoms of {name} must be reals of shape {shape}; found {found}")
        if weights is None:
            weights = torch.tensor(self._model.weights, dtype=torch.float64)
        ordered = (atoms[name] for name in batch.features)
        value: torch.Tensor = _Solved.apply(self, batch, weights, *ordered)
        return value

    def _solve(
        self, batch: Batch, weights: torch.Tensor, atoms: Iterable[torch.Tensor]
    ) -> tuple[float, list[torch.Tensor]]:
        """The value, and its gradient in the weights and in each tensor of atoms."""
        deep = [tensor.detach().to("cpu", torch.float64).contiguous().numpy() for tensor in atoms]
        all_weights = self._model._of_all_rules(weights.flatten().tolist())
        value, by_rule, by_atom = self._core.loss(batch.examples, all_weights, deep)
        by_weight = torch.tensor(self._model._of_weighted_rules(by_rule.tolist()), dtype=torch.float64)
        return value, [by_weight, *map(torch.from_numpy, by_atom)]


class _Solved(torch.autograd.Function):  # type: ignore[misc]
    """The solver's dual values give the gradient along with the value, so backward only scales it."""

    @staticmethod
    def forward(context: Any, loss: Loss, batch: Batch, weights: torch.Tensor, *atoms: torch.Tensor) -> torch.Tensor:
        value, gradients = loss._solve(batch, weights, atoms)
        inputs = (weights, *atoms)
        context.gradients = [found.view(like.shape).to(like) for found, like in zip(gradients, inputs, strict=True)]
        return inputs[-1].new_tensor(value)

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, scale: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return None, None, *(gradient * scale.to(gradient) for gradient in context.gradients)
