"""What the Python package costs on one core: to take facts from frames, and to train a PyTorch module."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import deephinge
import numpy as np
import pandas
import torch
from deephinge.pytorch import Network
from measure import ADDITION, Row, Setup, forked
from torch_networks import lenet, use_one_core_well


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def _load_frame(facts: int, people: int, *, named: bool) -> tuple[float, None]:
    generator = np.random.default_rng(0)
    ids = {"a": np.arange(facts) % people, "b": generator.integers(people, size=facts)}
    columns = {name: [f"person-{id}" for id in column.tolist()] if named else column for name, column in ids.items()}
    frame = pandas.DataFrame({**columns, "value": generator.random(facts)})
    model = deephinge.Model([], ["Knows/2"])
    seconds, counts = _timed(lambda: model.check(deephinge.Data(observations={"Knows": frame})))
    if counts["Knows"]["observations"] != facts:
        raise RuntimeError(f"{facts} facts were given, and {counts} loaded")
    return seconds, None


def _step_with_module(data: Path) -> tuple[float, float]:
    """Its seconds, and our share: all but the module's forward pass and autograd's backward pass."""
    inside: list[float] = []

    def counted(function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            seconds, result = _timed(lambda: function(*arguments))
            inside.append(seconds)
            return result

        return wrapper

    module = lenet()
    model = deephinge.Model.load(ADDITION, data=data, networks={"lenet": Network(module, outputs="logits")}, threads=1)
    loading, _ = _timed(lambda: model.fit(epochs=0))
    with (
        mock.patch.object(module, "forward", counted(module.forward)),
        mock.patch.object(torch.autograd, "backward", counted(torch.autograd.backward)),
    ):
        seconds, fit = _timed(lambda: model.fit(epochs=1))
    return (seconds - loading) / fit.steps, 1 - sum(inside) / (seconds - loading)


def costs(setup: Setup) -> Iterator[Row]:
    facts = setup.size(1_000_000, 100_000)
    for people, named in ((facts // 10, False), (facts // 10, True), (facts, True)):
        [run] = setup.in_turns(partial(forked, partial(_load_frame, facts, people, named=named)))
        ids = f"{people:,} {'string' if named else 'integer'} ids"
        yield {"Work": f"{facts:,} facts from a frame, with {ids}", "ms": run.time(1e-3), "MB": run.memory()}
    use_one_core_well()
    data = setup.additions("data.h5", setup.size(8000, 2000))
    [run] = setup.in_turns(partial(forked, partial(_step_with_module, data)))
    work = f"A step of 32 additions with a PyTorch LeNet, of which {run.answer:.1%} is outside its two passes"
    yield {"Work": work, "ms": run.time(1e-3), "MB": run.memory()}
