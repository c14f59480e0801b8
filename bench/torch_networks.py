"""The benchmarks' networks in PyTorch, each giving logits, and the ways to run them."""

import ctypes
import os
import time
from collections.abc import Callable, Mapping
from functools import partial

import torch
from measure import Row, Run, forked, ratio
from torch import Tensor, nn

Work = Callable[[], object]


def lenet() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
        *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True), nn.Flatten()),
        *(nn.Linear(256, 120), nn.ReLU(inplace=True), nn.Linear(120, 84), nn.ReLU(inplace=True), nn.Linear(84, 10)),
    )


def reader() -> nn.Sequential:
    """That of noisy-addition.yaml."""
    return nn.Sequential(
        *(nn.Conv2d(1, 8, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
        *(nn.Conv2d(8, 32, 5), nn.MaxPool2d(4), nn.ReLU(inplace=True), nn.Flatten()),
        *(nn.Linear(128, 84), nn.ReLU(inplace=True), nn.Linear(84, 10)),
    )


def colour() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(3, 32, 3, 1, 1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(32, 64, 3, 2, 1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(64, 64, 3, 2, 1), nn.ReLU(inplace=True)),
        *(nn.Flatten(), nn.Linear(4096, 10)),
    )


def wide(activation: Callable[[], nn.Module]) -> nn.Sequential:
    return nn.Sequential(nn.Linear(784, 1024), activation(), nn.Linear(1024, 1024), activation(), nn.Linear(1024, 10))


def words(width: int) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(0.5), nn.Linear(width, 64), nn.ReLU(inplace=True), nn.Linear(64, 7))


class Bag(nn.Module):  # type: ignore[misc]
    """`words`, for rows that list their columns."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bag, self.last = nn.EmbeddingBag(width, 64, mode="sum"), nn.Linear(64, 7)
        self.bias = nn.Parameter(torch.zeros(64))

    def forward(self, columns: Tensor) -> Tensor:
        kept = nn.functional.dropout(torch.ones(columns.shape))
        return self.last((self.bag(columns, per_sample_weights=kept) + self.bias).relu_())


# By name: the network, and the shape of its input.
NETWORKS: Mapping[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "lenet": (lenet, (1, 28, 28)),
    "reader": (reader, (1, 28, 28)),
    "colour": (colour, (3, 32, 32)),
    "wide": (partial(wide, partial(nn.ReLU, inplace=True)), (784,)),
    "wide_sigmoid": (partial(wide, nn.Sigmoid), (784,)),
    "sparse_1433": (partial(words, 1433), (1433,)),
    "sparse_3703": (partial(words, 3703), (3703,)),
}


def _keep_to(core: int) -> None:
    torch.set_num_threads(1)
    os.sched_setaffinity(0, {core})


def use_one_core_well() -> None:
    """For this process and all that it starts."""
    core = max(os.sched_getaffinity(0))
    _keep_to(core)
    os.register_at_fork(after_in_child=partial(_keep_to, core))  # LLVM's OpenMP gives a fork all cores again.
    torch.set_flush_denormal(True)
    # The first backward pass imports much, which no fork should have to repeat.
    torch.zeros(1, requires_grad=True).backward(torch.zeros(1))
    # By default glibc hands large tensors back to the kernel, and each step pays to fault them in again.
    trim_threshold, mmap_max = -1, -4
    for parameter, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0)):
        ctypes.CDLL(None).mallopt(parameter, value)


def import_optimisers() -> None:
    """The first optimiser imports much, which no fork should have to repeat."""
    torch.optim.Adam([torch.zeros(1)])


def ways(name: str) -> list[str]:
    others = ["channels_last", "no oneDNN"] if len(NETWORKS[name][1]) == 3 else []
    return ["default", *others, *["EmbeddingBag"] * name.startswith("sparse")]


def arrange(name: str, way: str, inputs: Tensor) -> tuple[nn.Module, Tensor]:
    """The network and its inputs as that way needs them. A sparse network's inputs are the columns of its rows."""
    make, shape = NETWORKS[name]
    torch.backends.mkldnn.enabled = way != "no oneDNN"
    if way == "EmbeddingBag":
        return Bag(*shape), inputs
    if name.startswith("sparse"):
        return make(), torch.zeros(len(inputs), *shape).scatter_(1, inputs, 1.0)
    if way == "channels_last":
        return make().to(memory_format=torch.channels_last), inputs.to(memory_format=torch.channels_last)
    return make(), inputs


def _seconds_per_call(work: Work, duration: float) -> tuple[float, None]:
    """The mean, after calls to warm up."""
    for least, seconds in ((3, duration / 4), (1, duration)):
        calls, start = 0, time.perf_counter()
        while calls < least or time.perf_counter() - start < seconds:
            work()
            calls += 1
    return (time.perf_counter() - start) / calls, None


def fastest_way(name: str, make_work: Callable[[str], Work], duration: float) -> tuple[str, Callable[[], Run]]:
    """Tries each way once. Returns the best, and a contender that times it afresh."""

    def timed(way: str) -> Run:
        return forked(lambda: _seconds_per_call(make_work(way), duration))

    best = min(ways(name), key=lambda way: timed(way).seconds)
    return best, partial(timed, best)


def side_by_side(ours: Run, theirs: Run, way: str) -> Row:
    return {
        "µs": ours.time(1e-6),
        "PyTorch µs": theirs.time(1e-6),
        "Its best way": way,
        "Times faster": ratio(theirs, ours),
        "MB": ours.memory(),
        "PyTorch MB": theirs.memory(),
    }
