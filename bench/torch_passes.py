"""The cases of bench/network.cpp beside PyTorch, on one instruction set."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from machine import INSTRUCTION_SETS
from measure import Row, Run, Setup, forked, launch, within
from torch import Tensor, nn
from torch_networks import NETWORKS, Work, arrange, fastest_way, side_by_side, use_one_core_well

# On a difference's length over that of PyTorch's answer. Rounding decides whether a ReLU near 0 passes a gradient.
OUTPUT_TOLERANCE, GRADIENT_TOLERANCE = 1e-5, 5e-3


def _read(path: Path, kind: type = np.float32) -> Tensor:
    return torch.from_numpy(np.fromfile(path, kind))


def _inputs(name: str, rows: int, folder: Path) -> Tensor:
    if name.startswith("sparse"):
        return _read(folder / "columns", np.int32).view(rows, -1).long()
    return _read(folder / "bytes", np.uint8).view(rows, *NETWORKS[name][1]) / 255


def _both_passes(module: nn.Module, inputs: Tensor) -> Tensor:
    module.zero_grad()
    outputs = module(inputs).softmax(1)
    outputs.backward(outputs.detach())
    return outputs.detach()


def _differences(name: str, rows: int, folder: Path) -> tuple[float, tuple[float, float]]:
    """Of the outputs and of the gradient, from the parameters and inputs that bench_network wrote."""

    def distance(theirs: Tensor, file: str) -> float:
        return float((theirs.flatten() - _read(folder / file)).norm() / theirs.norm())

    module, inputs = arrange(name, "default", _inputs(name, rows, folder))
    nn.utils.vector_to_parameters(_read(folder / "parameters"), module.parameters())
    outputs = _both_passes(module.eval(), inputs)
    gradient = torch.cat([parameter.grad.flatten() for parameter in module.parameters()])
    return 0, (distance(outputs, "outputs"), distance(gradient, "gradient"))


def _compare(setup: Setup, instruction_set: str, name: str, rows: int) -> Row:
    def ours(duration: float, *options: str) -> Run:
        case = (f"--instruction_set={instruction_set}", f"--benchmark_filter=^{name}/{rows}$")
        timing = (f"--benchmark_min_time={duration}", "--benchmark_format=json")
        run = launch(setup.build / "bench/bench_network", *case, *timing, *options)
        return Run(json.loads(run.answer)["benchmarks"][0]["real_time"] * 1e-6, run.megabytes)

    def work(way: str) -> Work:
        return partial(_both_passes, *arrange(name, way, _inputs(name, rows, setup.scratch)))

    duration = setup.size(0.2, 0.05)
    ours(1e-6, f"--answer={setup.scratch}")
    outputs, gradient = forked(partial(_differences, name, rows, setup.scratch)).answer
    way, contender = fastest_way(name, work, duration)
    native, pytorch = setup.in_turns(partial(ours, duration), contender)
    return {
        "Case": f"{name}, batch {rows:,}, {INSTRUCTION_SETS.get(instruction_set, instruction_set)}",
        **side_by_side(native, pytorch, way),
        "Outputs differ by": within(outputs, OUTPUT_TOLERANCE),
        "Gradients": within(gradient, GRADIENT_TOLERANCE),
    }


def passes(setup: Setup, instruction_set: str) -> Iterator[Row]:
    use_one_core_well()
    if instruction_set == "AVX2" and torch.backends.cpu.get_cpu_capability() != "AVX2":
        raise RuntimeError("PyTorch is not held to AVX2")
    for case in launch(setup.build / "bench/bench_network", "--benchmark_list_tests").answer.split():
        name, rows = case.split("/")
        if name in NETWORKS and setup.size(True, int(rows) < 1000):
            yield _compare(setup, instruction_set, name, int(rows))
