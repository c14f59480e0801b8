"""Time to 97% on one-digit MNIST addition, on one core, beside other ways to learn digits from their sums.

All have the same LeNet, batches of 32 additions, and AdamW with a cosine schedule. Each takes the learning rate that
does best on held-out training images, and is then timed on the least budget of additions that reaches the target.
"""

import bisect
import math
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import torch
from addition_peers import METHODS, Method, digits_of
from measure import ADDITION, Row, Run, Setup, forked, ratio
from mnist import read_mnist
from torch import Tensor
from torch_networks import import_optimisers, lenet, use_one_core_well

BATCH = 32
ADDITIONS, HELD_OUT = 30_000, 5000

# From a learning rate, a budget and a split, a run whose answer is its accuracy on that split's sums.
Learner = Callable[[float, int, str], Run]
Additions = tuple[Tensor, Tensor]


def _epochs_and_additions(budget: int) -> tuple[int, int]:
    epochs = math.ceil(budget / ADDITIONS)
    return epochs, budget // epochs


def _deephinge(setup: Setup, rate: float, budget: int, split: str) -> Run:
    """The timed process has a test split too small to matter, and another one scores."""
    epochs, count = _epochs_and_additions(budget)
    data = setup.additions("data.h5", count, "--validation", HELD_OUT * (split == "validation"))
    recipe = ("--epochs", epochs, "--batch", BATCH, "-D", f"learning-rate={rate}")
    run = setup.into("run", "train", ADDITION, "--data", data, *recipe)
    if split == "test":
        data = setup.additions("test.h5", 10, test=5000)
    scored = setup.into("scored", "infer", setup.scratch / "run", "--data", data, "--split", split)
    return replace(run, answer=scored.answer["accuracy"])


def _read_additions(mnist: Path, part: str) -> Additions:
    images, digits = map(torch.from_numpy, read_mnist(mnist, part))
    return images.view(-1, 2, 1, 28, 28) / 255, digits.view(-1, 2).sum(1)


def _train(method: Method, rate: float, budget: int, training: Additions, scored: Additions) -> tuple[float, float]:
    """The seconds of training alone, and the accuracy."""
    torch.manual_seed(0)
    network = lenet().to(memory_format=torch.channels_last)
    epochs, count = _epochs_and_additions(budget)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(count).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(batches))
    backward, start = method(network), time.perf_counter()
    for batch in batches:
        optimiser.zero_grad()
        backward(training[0][batch], training[1][batch])
        optimiser.step()
        schedule.step()
    seconds = time.perf_counter() - start
    signal.alarm(0)  # The limit is on training.
    with torch.no_grad():
        sums = torch.cat([digits_of(network, images).argmax(2).sum(1) for images in scored[0].split(BATCH)])
    return seconds, float((sums == scored[1]).float().mean())


def _learners(setup: Setup) -> dict[str, Learner]:
    training = _read_additions(setup.mnist, "train")
    splits = {"validation": (training[0][-HELD_OUT:], training[1][-HELD_OUT:])}
    splits["test"] = _read_additions(setup.mnist, "t10k")

    def peer(method: Method, rate: float, budget: int, split: str) -> Run:
        return forked(partial(_train, method, rate, budget, training, splits[split]), setup.size(12, 3))

    peers: dict[str, Learner] = {name: partial(peer, method) for name, method in METHODS.items()}
    return {"deephinge, energy loss": partial(_deephinge, setup), **peers}


def _search(setup: Setup, learner: Learner) -> tuple[dict[str, object], Callable[[], Run]]:
    """The recipe that reaches the target soonest, and a contender that follows it. If none does, a lower bound."""
    target, budgets = setup.size((0.97, range(20_000, 90_001, 5000)), (0.8, range(10_000, 15_001, 5000)))
    rates, attempt = setup.size((0.0015, 0.003, 0.006, 0.012), (0.003,)), cache(learner)
    if (first := attempt(rates[0], budgets[0], "validation")).stopped:
        return {}, lambda: first
    rate = max(rates, key=lambda rate: attempt(rate, budgets[0], "validation").answer or 0)

    def is_enough(budget: int) -> bool:
        run = attempt(rate, budget, "test")
        return bool(run.stopped or run.answer >= target)

    budget = budgets[min(bisect.bisect_left(budgets, True, key=is_enough), len(budgets) - 1)]
    if (run := attempt(rate, budget, "test")).stopped or run.answer < target:
        return {"Learning rate": rate}, lambda: replace(run, stopped=True)
    recipe = {"Learning rate": rate, "Additions seen": budget, "Accuracy": f"{run.answer:.2%}"}
    return recipe, partial(learner, rate, budget, "test")


def times(setup: Setup) -> Iterator[Row]:
    use_one_core_well()
    import_optimisers()
    found = {name: _search(setup, learner) for name, learner in _learners(setup).items()}
    runs = setup.in_turns(*(contender for _, contender in found.values()))
    if runs[0].stopped:
        raise RuntimeError("deephinge does not reach the target")
    for (name, (recipe, _)), run in zip(found.items(), runs, strict=True):
        faster = None if run is runs[0] else ratio(run, runs[0])
        yield {"Method": name, **recipe, "Seconds": run.time(), "Times faster": faster, "MB": run.memory()}
