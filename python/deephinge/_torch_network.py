"""A torch.nn.Module in the trainer's hands."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Literal, get_args

import torch

from deephinge._adaptor import Adaptor, ExternalNetwork, Floats, Role
from deephinge._messages import InputError

Outputs = Literal["logits", "binary-logits", "probabilities"]


class Network(ExternalNetwork):
    """A module that maps a batch of features to one output for each class, as a deep predicate's network.

    `outputs` says what those are: "logits" go through a softmax, "binary-logits" each through a sigmoid, and
    "probabilities" are used as they are. The module is trained in place, and always holds the model's values.
    """

    def __init__(self, module: torch.nn.Module, *, outputs: Outputs) -> None:
        if not isinstance(module, torch.nn.Module):
            raise InputError(f"a network needs a torch.nn.Module; found {type(module).__name__}")
        if outputs not in get_args(Outputs):
            raise InputError(f"outputs must be one of {', '.join(get_args(Outputs))}; found {outputs!r}")
        self.module = module
        self.outputs = outputs

    def adaptor(self) -> Adaptor:
        return _ModuleAdaptor(self.module, self.outputs)

    def identities(self) -> Sequence[int]:
        return [id(tensor) for tensor in self.module.parameters() if tensor.requires_grad]


class _ModuleAdaptor(Adaptor):
    def __init__(self, module: torch.nn.Module, outputs: Outputs) -> None:
        self._module = module
        self._outputs = outputs
        self._layout = _layout_of(module)
        self._gpus: set[torch.device] = set()
        self._pending: dict[str, torch.Tensor] = {}
        # In training, each tensor has a slot in the trainer's flat vector. A parameter is a view of it where it can be.
        self._descended: list[torch.Tensor] = []
        self._viewing: list[tuple[torch.Tensor, torch.Tensor]] = []  # With the memory that it had before.
        self._copied: list[tuple[torch.Tensor, torch.Tensor]] = []  # With its slot.
        self._statistics: list[tuple[str, torch.Tensor]] = []  # By name, since a module may replace a buffer.

    def tensors(self) -> Sequence[tuple[str, Sequence[int], Role]]:
        return self._layout

    def read(self) -> Sequence[Floats]:
        return [_to_floats(self._tensor(name, role)) for name, _, role in self._layout]

    def write(self, flat: Floats) -> None:
        for name, role, slot in self._slots(flat):
            _assign(self._tensor(name, role), slot)

    def begin_training(self, flat: Floats, step: int, steps_per_epoch: int) -> None:
        self._gpus = {tensor.device for tensor in self._module.parameters() if tensor.is_cuda}
        self.write(flat)
        for name, role, slot in self._slots(flat):
            if role == "statistic":
                self._statistics.append((name, slot))
            elif role == "descended":
                tensor = self._tensor(name, role)
                self._descended.append(tensor)
                if tensor.is_cpu and tensor.dtype == torch.float32:
                    self._viewing.append((tensor, tensor.data))
                    tensor.data = slot
                else:
                    self._copied.append((tensor, slot))

    def release(self) -> None:
        for tensor, own in self._viewing:
            tensor.data = own.copy_(tensor.data)
        for tensor in self._descended:
            tensor.grad = None
        self._descended, self._viewing, self._copied, self._statistics, self._pending = [], [], [], [], {}

    def forward(self, predicate: str, features: Floats, training: bool, key: int, gumbel: float) -> Floats:
        self._module.train(training)
        # Another predicate's pass of this step may still need the values that it saw.
        if not self._pending:
            for tensor, slot in self._copied:
                tensor.data.copy_(slot)
            for name, slot in self._statistics:
                _assign(self._module.get_buffer(name), slot)
        if not training:
            with torch.no_grad():
                return _to_floats(self._atoms(features, 0))
        with torch.enable_grad(), _seeded(key, self._gpus):
            atoms = self._pending[predicate] = self._atoms(features, gumbel)
        for name, slot in self._statistics:
            slot.copy_(self._module.get_buffer(name).detach())
        return _to_floats(atoms)

    def backward(self, predicate: str, gradient: Floats) -> Sequence[Floats | None]:
        atoms = self._pending.pop(predicate)
        for tensor in self._descended:
            tensor.grad = None
        if atoms.requires_grad:
            torch.autograd.backward(atoms, torch.from_numpy(gradient).to(atoms))
        elif self._descended:
            raise InputError("the module's outputs do not depend on its parameters in a way that autograd can follow")
        return [None if tensor.grad is None else _to_floats(tensor.grad.to_dense()) for tensor in self._descended]

    def _tensor(self, name: str, role: Role) -> torch.Tensor:
        return self._module.get_buffer(name) if role == "statistic" else self._module.get_parameter(name)

    def _slots(self, flat: Floats) -> Iterator[tuple[str, Role, torch.Tensor]]:
        for name, shape, role in self._layout:
            yield name, role, torch.from_numpy(flat[: shape.numel()]).view(shape)
            flat = flat[shape.numel() :]

    def _atoms(self, features: Floats, gumbel: float) -> torch.Tensor:
        inputs = torch.from_numpy(features)
        like = next((tensor for tensor in self._module.parameters() if tensor.is_floating_point()), inputs)
        outputs = self._module(inputs.to(like))
        if not isinstance(outputs, torch.Tensor) or not outputs.is_floating_point():
            raise InputError(
                f"the module must return a tensor of reals; found {getattr(outputs, 'dtype', type(outputs))}"
            )
        outputs = outputs.float()
        if self._outputs == "probabilities":
            if gumbel > 0:
                raise InputError("gumbel needs a module that gives logits; set it to 0")
            return outputs
        if gumbel > 0:
            uniform = torch.rand(outputs.shape).clamp_(min=1e-20).to(outputs)
            outputs = outputs + gumbel * (-(-uniform.log()).log() if self._outputs == "logits" else uniform.logit())
        return outputs.softmax(-1) if self._outputs == "logits" else outputs.sigmoid()


def _layout_of(module: torch.nn.Module) -> list[tuple[str, torch.Size, Role]]:
    parameters = dict(module.named_parameters())
    if any(map(torch.nn.parameter.is_lazy, parameters.values())):
        raise InputError("a lazy module has no parameters yet; run it once before giving it to a model")
    kept = module.state_dict(keep_vars=True)
    groups: dict[Role, dict[str, torch.Tensor]] = {
        "descended": {name: tensor for name, tensor in parameters.items() if tensor.requires_grad},
        "statistic": {name: tensor for name, tensor in module.named_buffers() if name in kept},
        "frozen": {name: tensor for name, tensor in parameters.items() if not tensor.requires_grad},
    }
    layout = [(name, tensor, role) for role, group in groups.items() for name, tensor in group.items()]
    for name, tensor, _ in layout:
        if tensor.is_complex() or tensor.layout != torch.strided:
            raise InputError(f"the module's tensor {name} must be real and dense")
    return [(name, tensor.shape, role) for name, tensor, role in layout if tensor.numel() > 0]


def _to_floats(tensor: torch.Tensor) -> Floats:
    """Without a copy for a contiguous float32 tensor on the CPU."""
    floats: Floats = tensor.detach().to("cpu", torch.float32).contiguous().numpy()
    return floats


def _assign(tensor: torch.Tensor, values: torch.Tensor) -> None:
    """Leaves alone each number that rounds to its new value, so that wider types lose nothing by passing through."""
    values = values.to(tensor.device)
    tensor.data.copy_(torch.where(tensor.data.float() == values, tensor.data, values.to(tensor.dtype)))


@contextmanager
def _seeded(key: int, gpus: set[torch.device]) -> Iterator[None]:
    """Makes the draws there and on the CPU a function of the seed and the step, so that a run can be repeated and
    resumed."""
    generators = [torch.default_generator, *(torch.cuda.default_generators[gpu.index] for gpu in gpus)]
    with ExitStack() as restore:
        for generator in generators:
            restore.callback(generator.set_state, generator.get_state())
            generator.manual_seed(key)
        yield
