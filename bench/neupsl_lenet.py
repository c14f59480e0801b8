"""A PyTorch LeNet as a NeuPSL DeepModel, which notes each step's end, its outputs and the gradient that it is given."""

import pickle
import time
from pathlib import Path
from typing import Any

import pslpython.deeppsl.model
import torch
import torch_networks
from numpy.typing import NDArray
from safetensors.torch import load_file

Options = dict[str, Any]


class MNISTAdditionModel(pslpython.deeppsl.model.DeepModel):  # type: ignore[misc]
    def internal_init_model(self, application: str, options: Options) -> Options:
        self._folder = Path(options["relative-dir"])
        self._network = torch_networks.lenet().to(memory_format=torch.channels_last)
        self._optimiser = torch.optim.Adam(self._network.parameters(), float(options["learning-rate"]))
        self._network.load_state_dict(load_file(self._folder / "first.safetensors"))
        self._steps: list[tuple[float, NDArray[Any], NDArray[Any]]] = []
        return {}

    def internal_predict(self, data: NDArray[Any], options: Options) -> tuple[NDArray[Any], Options]:
        # The last column is the label.
        self._outputs = self._network(torch.from_numpy(data[:, :-1]).float().reshape(-1, 1, 28, 28)).softmax(1)
        # With NumPy 2, pslpython accepts only an array that is already big-endian.
        return self._outputs.detach().numpy().astype(">f4"), {}

    def internal_fit(self, data: NDArray[Any], gradients: NDArray[Any], options: Options) -> Options:
        self._optimiser.zero_grad()
        self._outputs.backward(torch.from_numpy(gradients.astype("=f4")))
        self._optimiser.step()
        self._steps.append((time.monotonic(), self._outputs.detach().numpy(), gradients))
        return {}

    def internal_eval(self, data: NDArray[Any], options: Options) -> Options:
        return {}

    def internal_save(self, options: Options) -> Options:
        (self._folder / "steps.pickle").write_bytes(pickle.dumps(self._steps))
        return {}
