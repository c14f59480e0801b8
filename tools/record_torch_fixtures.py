"""Records PyTorch's outputs, gradients and optimiser steps for tests/neural.

Run it from the repository's root with PyTorch installed. Inputs and parameters come from `pattern`, which the tests
repeat, and a large tensor is recorded as a summary, so the files stay small.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

FOLDER = Path("tests/neural/fixtures")
SAMPLES = 24

# Name: (channels, height, width), rows, layers. A layer is its kind, then its size, kernel, stride and padding.
NETWORKS = {
    "dense": ((19, 1, 1), 7, "dense 13"),
    "relu": ((19, 1, 1), 3, "dense 21, relu"),
    "sigmoid": ((5, 1, 1), 3, "dense 21, sigmoid, relu, dense 1, sigmoid"),
    "softmax": ((5, 1, 1), 3, "dense 37, softmax"),
    "image_softmax": ((2, 5, 4), 2, "convolution 3 2 1 0, softmax, dense 4"),
    "flatten": ((3, 4, 5), 14, "dense 16, dense 3"),
    "convolution": ((3, 7, 9), 3, "convolution 5 3 1 0"),
    "strided": ((2, 11, 8), 19, "convolution 3 1 1 0, convolution 17 3 2 1, convolution 4 2 3 2"),
    "max_pool": ((2, 9, 8), 5, "convolution 11 2 1 0, max_pool 0 3 2 1, max_pool 0 2 1 0"),
    "overlapping_pool": ((2, 12, 13), 6, "convolution 5 1 1 0, convolution 19 3 2 1, relu, max_pool 0 3 1 0"),
    "average_pool": ((2, 9, 10), 3, "average_pool 0 2 1 0, convolution 11 2 1 0, average_pool 0 3 2 1"),
    "lenet": (
        (1, 28, 28),
        7,
        (
            "convolution 6 5 1 0, max_pool 0 2 2 0, relu, convolution 16 5 1 0, max_pool 0 2 2 0, relu, "
            "dense 120, relu, dense 84, relu, dense 10, softmax"
        ),
    ),
    "colour": (
        (3, 16, 16),
        2,
        "convolution 32 3 1 1, relu, convolution 40 3 2 1, relu, convolution 70 3 1 1, max_pool 0 2 2 0, dense 10",
    ),
    "large_image": (
        (2, 20, 21),
        2,
        "convolution 16 1 1 0, relu, convolution 128 3 1 0, relu, convolution 16 3 1 0, max_pool 0 2 2 0, dense 4",
    ),
    "wide": ((300, 1, 1), 29, "dense 272, relu, dense 290, sigmoid, dense 10, softmax"),
    "tall": ((9, 1, 1), 300, "dense 20, relu, dense 5"),
    "one_row": ((70, 1, 1), 1, "dense 80, relu, dense 33"),
}


def pattern(count: int, seed: int) -> torch.Tensor:
    """Values in [-1, 1) that are exact in single precision."""
    values = []
    for _ in range(count):
        seed = (seed * 1664525 + 1013904223) % 2**32
        values.append((seed >> 8) / 2**23 - 1)
    return torch.tensor(values, dtype=torch.float64)


def summary(tensor: torch.Tensor) -> str:
    """A projection to which every value contributes, then evenly spaced values."""
    values = tensor.detach().flatten()
    count = len(values)
    projection = float(values @ pattern(count, 99)) / math.sqrt(count)
    samples = min(SAMPLES, count)
    return " ".join(f"{value:.7g}" for value in [projection, *(values[i * count // samples] for i in range(samples))])


def make_layer(text: str, example: torch.Tensor) -> nn.Module:
    kind, *words = text.split()
    size, kernel, stride, padding = [*map(int, words), 0, 0, 0, 0][:4]
    layer: nn.Module
    if kind == "convolution":
        layer = nn.Conv2d(example.shape[1], size, kernel, stride, padding)
    elif kind == "dense":
        layer = nn.Linear(example[0].numel(), size)
    elif kind.endswith("pool"):
        layer = (nn.MaxPool2d if kind == "max_pool" else nn.AvgPool2d)(kernel, stride, padding)
    else:
        layer = {"relu": nn.ReLU(), "sigmoid": nn.Sigmoid(), "softmax": nn.Softmax(1)}[kind]
    if kind in ("dense", "softmax"):
        layer.register_forward_pre_hook(lambda _, inputs: inputs[0].flatten(1))
    return layer.double()


def record_network(shape: tuple[int, int, int], rows: int, layers: str) -> Iterator[str]:
    inputs = pattern(rows * math.prod(shape), 1).reshape(rows, *shape)
    network = nn.Sequential()
    for text in layers.split(","):
        network.append(make_layer(text, network(inputs)))
    for number, parameter in enumerate(network.parameters()):
        scale = 2 / math.sqrt(parameter[0].numel()) if parameter.dim() > 1 else 0.125
        parameter.data = (scale * pattern(parameter.numel(), 10 + number)).reshape(parameter.shape).float().double()
    outputs = network(inputs).flatten()
    (outputs @ pattern(len(outputs), 2)).backward()
    yield "input " + " ".join(map(str, (*shape, rows)))
    yield f"layers {layers}"
    yield f"outputs {summary(outputs)}"
    for name, parameter in network.named_parameters():
        assert parameter.grad is not None
        yield f"{name}.shape " + " ".join(map(str, parameter.shape))
        yield f"{name} {summary(parameter.grad)}"


def record_optimisers() -> Iterator[str]:
    names = ("sgd", "momentum", "adam", "adam_decay")
    parameters = [nn.Parameter(pattern(37, 1)) for _ in names]
    optimisers = (
        torch.optim.SGD([parameters[0]], lr=0.1),
        torch.optim.SGD([parameters[1]], lr=0.1, momentum=0.9, weight_decay=0.05),
        torch.optim.Adam([parameters[2]], lr=0.01),
        torch.optim.AdamW([parameters[3]], lr=0.02, betas=(0.8, 0.95), eps=0.01, weight_decay=0.3),
    )
    for name, parameter, optimiser in zip(names, parameters, optimisers, strict=True):
        for step in range(1, 6):
            parameter.grad = pattern(37, 100 * step)
            optimiser.step()
        yield f"{name} {summary(parameter)}"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    lines = [f"{name}.{line}" for name, case in NETWORKS.items() for line in record_network(*case)]
    lines += ["networks " + " ".join(NETWORKS), *record_optimisers()]
    (FOLDER / "torch.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
