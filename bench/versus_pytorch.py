"""Times the native networks, and whole training steps, beside PyTorch on one core.

Needs a build with -DDEEPHINGE_BENCH=ON. All times are processor time. PyTorch gets its inputs as ready float tensors,
and the fastest of several ways to run each case.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
import torch_networks
from measure import ADDITION, Row, keep_freed_memory, measure, mnist_parser, pin_to_one_core, prepare_additions, report
from torch import nn

Way = tuple[str, Callable[[], object]]

DENSE = {
    "lenet": (torch_networks.lenet, (1, 28, 28)),
    "colour": (torch_networks.colour, (3, 32, 32)),
    "wide": (torch_networks.wide, (784,)),
}
WORDS_IN_ROW = {1433: 18, 3703: 32}
BATCH = 32  # Additions, of two images each.
PLAIN = ("gumbel=0", "dropout=false", "warp.degrees=0", "warp.scale=0", "warp.shear=0", "warp.shift=0")


def row(case: str, ours: float, pytorch: float, way: str) -> Row:
    return {
        "Case": case,
        "µs": ours * 1e6,
        "PyTorch µs": pytorch * 1e6,
        "Its best way": way,
        "Times faster": pytorch / ours,
    }


def seconds_per_call(work: Callable[[], object], duration: float) -> float:
    """The mean, after two calls to warm up."""
    work()
    work()
    calls, start = 0, time.process_time()
    while calls == 0 or time.process_time() - start < duration:
        work()
        calls += 1
    return (time.process_time() - start) / calls


def layouts(name: str, rows: int) -> Iterator[tuple[str, nn.Module, torch.Tensor]]:
    make, shape = DENSE[name]
    yield "default layout", make(), torch.rand(rows, *shape)
    if len(shape) == 3:
        last = torch.channels_last
        module = make().to(memory_format=last)
        yield "channels_last", module, torch.rand(rows, *shape).to(memory_format=last)


def both_passes(module: nn.Module, logits: Callable[[], torch.Tensor]) -> Callable[[], None]:
    def work() -> None:
        module.zero_grad()
        outputs = logits().softmax(1)
        outputs.backward(outputs.detach())

    return work


def sparse_ways(width: int, rows: int) -> Iterator[Way]:
    words = WORDS_IN_ROW[width]
    columns = torch.arange(words) * (width // words) + torch.randint(width // words, (rows, words))
    dense = nn.Sequential(nn.Dropout(0.5), nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 7))
    yield "dense input", both_passes(dense, partial(dense, torch.zeros(rows, width).scatter_(1, columns, 1.0)))

    bag, bias, last = nn.EmbeddingBag(width, 64, mode="sum"), nn.Parameter(torch.zeros(64)), nn.Linear(64, 7)
    values = torch.ones(rows, words)

    def logits() -> torch.Tensor:
        result: torch.Tensor = last((bag(columns, per_sample_weights=nn.functional.dropout(values)) + bias).relu())
        return result

    yield "EmbeddingBag", both_passes(nn.ModuleList([bag, nn.ParameterList([bias]), last]), logits)


def network_ways(name: str, rows: int) -> Iterator[Way]:
    if name.startswith("sparse_"):
        yield from sparse_ways(int(name.removeprefix("sparse_")), rows)
    else:
        yield from ((way, both_passes(module, partial(module, inputs))) for way, module, inputs in layouts(name, rows))


def fastest(ways: Iterator[Way], duration: float) -> tuple[float, str]:
    return min((seconds_per_call(work, duration), way) for way, work in ways)


def network_rows(build: Path, effort: float = 1) -> list[Row]:
    """Forward and backward, for each network and batch of bench/network.cpp."""
    options = ("--benchmark_filter=^(lenet/|colour|wide|sparse)", f"--benchmark_min_time={0.2 * effort}")
    with tempfile.NamedTemporaryFile() as file:
        measure([build / "bench/bench_network", f"--benchmark_out={file.name}", *options])
        results = json.load(file)["benchmarks"]
    rows = []
    for result in results:
        name, count = result["name"].split("/")
        theirs = fastest(network_ways(name, int(count)), 0.3 * effort)
        rows.append(row(f"{name}, batch {count}", result["cpu_time"] * 1e-6, *theirs))
    return rows


def supervised_ways() -> Iterator[Way]:
    def step(module: nn.Module, images: torch.Tensor, optimiser: torch.optim.Optimizer) -> None:
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(images), labels).backward()
        optimiser.step()

    labels = torch.randint(10, (2 * BATCH,))
    for fused in (False, True):
        for way, module, images in layouts("lenet", 2 * BATCH):
            optimiser = torch.optim.Adam(module.parameters(), fused=fused)
            yield way + (", fused Adam" if fused else ""), partial(step, module, images, optimiser)


def our_step(build: Path, model: Path, data: Path, loss: str) -> float:
    """The difference between three epochs and none, so with everything in the training loop and without loading."""
    output = data.with_suffix("")
    command = [build / "deephinge", "train", model, "--data", data, "--output", output, "--overwrite", "--threads", 1]
    command += ["--loss", loss, "--batch", BATCH, *(f"-D{setting}" for setting in PLAIN)]
    idle, busy = (measure([*command, "--epochs", epochs]).processor_seconds for epochs in (0, 3))
    return (busy - idle) / int(json.loads((output / "summary.json").read_text())["training"]["steps"])


def step_rows(build: Path, mnist: Path, effort: float = 1) -> list[Row]:
    """Our whole step, solves included, beside PyTorch's supervised step on as many images."""
    theirs = fastest(supervised_ways(), effort)
    count = BATCH * max(1, round(400 * effort))
    with tempfile.TemporaryDirectory() as folder:
        plain = prepare_additions(build, mnist, Path(folder, "plain.h5"), count)
        noisy = prepare_additions(build, mnist, Path(folder, "noisy.h5"), count, "--noise", 0.25)
        energy = our_step(build, ADDITION, plain, "energy")
        perceptron = our_step(build, ADDITION.with_name("noisy-addition.yaml"), noisy, "structured-perceptron")
    return [
        row(f"Step of {BATCH} additions, energy loss", energy, *theirs),
        row(f"Step of {BATCH} additions, perceptron with Local", perceptron, *theirs),
    ]


def main() -> None:
    given = mnist_parser(__doc__).parse_args()
    pin_to_one_core()
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    report(network_rows(given.build, given.effort) + step_rows(given.build, given.mnist, given.effort), given.json)


if __name__ == "__main__":
    main()
