"""What the Python package costs, on one core and in processor time. Needs PyTorch, pandas and the deephinge package."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import deephinge
import numpy as np
import pandas
import torch
import torch_networks
from deephinge.pytorch import Network
from measure import ADDITION, Row, keep_freed_memory, measure, mnist_parser, pin_to_one_core, prepare_additions, report

FACTS = 1_000_000


def row(measured: str, found: str, limit: str) -> Row:
    return {"Measure": measured, "Found": found, "Limit": limit}


def seconds_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def share_row(data: Path) -> Row:
    """Ours is all but the module's forward pass and autograd's backward pass: the optimiser and Python glue too."""
    inside = 0.0

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            nonlocal inside
            start = time.process_time()
            result = function(*arguments)
            inside += time.process_time() - start
            return result

        return wrapper

    module = torch_networks.lenet()
    model = deephinge.Model.load(ADDITION, data=data, networks={"lenet": Network(module, outputs="logits")}, threads=1)
    loading = seconds_of(lambda: model.fit(epochs=0))
    with (
        mock.patch.object(module, "forward", timed(module.forward)),
        mock.patch.object(torch.autograd, "backward", timed(torch.autograd.backward)),
    ):
        fits = []
        total = seconds_of(lambda: fits.append(model.fit(epochs=1))) - loading
    return row(
        f"Our share of a step of {total / fits[0].steps * 1e3:.1f} ms, with a PyTorch LeNet",
        f"{1 - inside / total:.1%}",
        "25%",
    )


def native_row(build: Path, data: Path, repeats: int = 3) -> Row:
    """Each loads, trains for three epochs and predicts. The best of some runs, taken in turns."""

    def from_python() -> None:
        model = deephinge.Model.load(ADDITION, data=data, threads=1)
        model.fit(epochs=3)
        model.predict()

    command = [build / "deephinge", "train", ADDITION, "--data", data, "--output", data.with_suffix(""), "--overwrite"]
    pairs = [
        (seconds_of(from_python), measure([*command, "--epochs", 3, "--threads", 1]).processor_seconds)
        for _ in range(repeats)
    ]
    python, program = map(min, zip(*pairs, strict=True))
    return row(
        f"Native training from Python, beside {program:.2f} s on the command line",
        f"{python / program - 1:+.1%}",
        "+5%",
    )


def frame_rows() -> list[Row]:
    generator = np.random.default_rng(0)
    model = deephinge.Model([], ["Knows/2"])
    rows = []
    for people, named in ((100_000, False), (100_000, True), (FACTS, True)):
        ids = {"a": np.arange(FACTS) % people, "b": generator.integers(people, size=FACTS)}
        columns = {
            name: [f"person-{id}" for id in column.tolist()] if named else column for name, column in ids.items()
        }
        data = deephinge.Data(observations={"Knows": pandas.DataFrame({**columns, "value": generator.random(FACTS)})})
        seconds = min(seconds_of(partial(model.check, data)) for _ in range(2))
        kind = f"{people:,} {'string' if named else 'integer'} ids"
        rows.append(row(f"A million facts from a frame, with {kind}", f"{seconds:.3f} s", "0.5 s"))
    return rows


def main() -> None:
    given = mnist_parser(__doc__).parse_args()
    pin_to_one_core()
    torch.set_num_threads(1)
    rows = frame_rows()
    with tempfile.TemporaryDirectory() as folder:
        data = prepare_additions(given.build, given.mnist, Path(folder, "data.h5"), round(16_000 * given.effort))
        rows.append(native_row(given.build, data))
        keep_freed_memory()
        rows.append(share_row(data))
    report(rows, given.json)


if __name__ == "__main__":
    main()
