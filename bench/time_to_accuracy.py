"""Time to 97% on one-digit MNIST addition, on one core, beside other ways to learn digits from their sums.

All have the same LeNet, batches of 32 additions, and AdamW from 0.003 with a cosine schedule. Each trains anew for 1,
2, 3... epochs, until a run reaches 97% of the test sums, and that run's time counts. Ours is a whole process, with
loading and testing. The others' is training alone, and they are given up after a time limit.
"""

import argparse
import contextlib
import gzip
import json
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import ltn
import numpy as np
import torch
import torch_networks
from deepproblog.engines import ExactEngine
from deepproblog.model import Model
from deepproblog.network import Network
from deepproblog.query import Query
from measure import ADDITION, Row, add_common_arguments, keep_freed_memory, measure, pin_to_one_core, report
from problog.logic import Constant, Term
from torch import Tensor, nn

TARGET = 0.97
BATCH = 32

# From a network, the function that takes a batch's images, two for each sum, and leaves the gradient of its loss.
Backward = Callable[[Tensor, Tensor], None]
Method = Callable[[nn.Module], Backward]


def read_additions(mnist: Path, part: str) -> tuple[Tensor, Tensor]:
    def read(kind: str, header: int) -> Tensor:
        path = next(mnist.glob(f"{part}-{kind}*"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return torch.from_numpy(np.frombuffer(data, np.uint8, offset=header).copy())

    return read("images", 16).view(-1, 2, 1, 28, 28) / 255, read("labels", 8).view(-1, 2).sum(1)


def digits_of(network: nn.Module, images: Tensor) -> Tensor:
    logits: Tensor = network(images.flatten(0, 1).contiguous(memory_format=torch.channels_last))
    return logits.softmax(1).view(-1, 2, 10)


def exact_likelihood(network: nn.Module) -> Backward:
    table = torch.arange(10)[:, None] + torch.arange(10)

    def backward(images: Tensor, sums: Tensor) -> None:
        digits = digits_of(network, images)
        chances = (digits[:, 0, :, None] * digits[:, 1, None, :] * (table == sums[:, None, None])).sum((1, 2))
        torch.autograd.backward(-chances.clamp(min=1e-12).log().mean())

    return backward


def logic_tensor_network(network: nn.Module) -> Backward:
    """For all pairs, there are two digits that add up to the sum and that the images show."""
    shows = ltn.Predicate(func=lambda reading, digit: reading.gather(1, digit))
    both = ltn.Connective(ltn.fuzzy_ops.AndProd())
    exists = ltn.Quantifier(ltn.fuzzy_ops.AggregPMean(p=1), quantifier="e")
    for_all = ltn.Quantifier(ltn.fuzzy_ops.AggregPMeanError(p=2), quantifier="f")
    first, second = ltn.Variable("first", torch.arange(10)), ltn.Variable("second", torch.arange(10))

    def backward(images: Tensor, sums: Tensor) -> None:
        digits = digits_of(network, images)
        left, right = ltn.Variable("left", digits[:, 0]), ltn.Variable("right", digits[:, 1])
        total = ltn.Variable("total", sums)
        pairs = ltn.diag(left, right, total)
        some = exists(
            [first, second],
            both(shows(left, first), shows(right, second)),
            cond_vars=[first, second, total],
            cond_fn=lambda one, other, given: one.value + other.value == given.value,
        )
        (1 - for_all(pairs, some).value).backward()

    return backward


def deep_problog(network: nn.Module) -> Backward:
    program = (
        "nn(net, [I], D, [0,1,2,3,4,5,6,7,8,9]) :: digit(I, D). total(A, B, S) :- digit(A, X), digit(B, Y), S is X + Y."
    )
    model = Model(program, [Network(nn.Sequential(network, nn.Softmax(1)), "net", batching=True)], load=False)
    with contextlib.redirect_stdout(sys.stderr):
        model.set_engine(ExactEngine(model), cache=True)
    left, right = Term("left"), Term("right")

    def backward(images: Tensor, sums: Tensor) -> None:
        model.add_tensor_source("batch", {(Constant(i),): image for i, image in enumerate(images.flatten(0, 1))})
        image = [Term("tensor", Term("batch", Constant(i))) for i in range(2 * len(sums))]
        queries = [
            Query(Term("total", left, right, Constant(total)), {left: image[2 * i], right: image[2 * i + 1]})
            for i, total in enumerate(sums.tolist())
        ]
        chances = [
            result.result[query.substitute().query] for result, query in zip(model.solve(queries), queries, strict=True)
        ]
        torch.autograd.backward(-torch.stack(chances).clamp(min=1e-12).log().mean())

    return backward


def train(method: Method, images: Tensor, sums: Tensor, epochs: int, limit: float) -> tuple[nn.Module, float, float]:
    """The network, the seconds taken, and the epochs done."""
    torch.manual_seed(0)
    network = torch_networks.lenet().to(memory_format=torch.channels_last)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(sums)).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), lr=3e-3, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(batches))
    backward, start, done = method(network), time.process_time(), 0
    while done < len(batches) and time.process_time() - start < limit:
        optimiser.zero_grad()
        backward(images[batches[done]], sums[batches[done]])
        optimiser.step()
        schedule.step()
        done += 1
    return network, time.process_time() - start, epochs * done / len(batches)


def peer_row(name: str, method: Method, mnist: Path, limit: float) -> Row:
    training, (images, sums) = read_additions(mnist, "train"), read_additions(mnist, "t10k")
    for epochs in count(1):
        network, seconds, done = train(method, *training, epochs, limit)
        with torch.no_grad():
            accuracy = float((digits_of(network, images).argmax(2).sum(1) == sums).float().mean())
        if accuracy >= TARGET or done < epochs:
            break
    return {
        "Method": name,
        "Epochs": done,
        "Accuracy": accuracy,
        "Seconds": seconds if accuracy >= TARGET else f"over {limit:g}",
    }


def our_row(build: Path, mnist: Path) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        data, output = Path(scratch, "data.h5"), Path(scratch, "run")
        measure([build / "deephinge", "prepare", "mnist-addition", "--mnist", mnist, "--output", data])
        for epochs in count(1):
            words = ["train", ADDITION, "--data", data, "--output", output, "--overwrite", "--epochs", epochs]
            seconds = measure([build / "deephinge", *words]).processor_seconds
            accuracy = json.loads((output / "summary.json").read_text())["accuracy"]
            if accuracy >= TARGET:
                break
    return {"Method": "deephinge, energy loss", "Epochs": epochs, "Accuracy": accuracy, "Seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("--mnist", type=Path, required=True)
    parser.add_argument("--limit", type=float, default=15, help="seconds for a peer's run")
    given = parser.parse_args()
    pin_to_one_core()
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    peers = {
        "PyTorch, exact likelihood": exact_likelihood,
        "LTNtorch": logic_tensor_network,
        "DeepProbLog": deep_problog,
    }
    rows = [peer_row(name, method, given.mnist, given.limit) for name, method in peers.items()]
    report([our_row(given.build, given.mnist), *rows], given.json)


if __name__ == "__main__":
    main()
