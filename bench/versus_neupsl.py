"""A full-batch step on NeuPSL's own one-digit rules: the real NeuPSL beside deephinge, on all cores.

The config is neupsl-ijcai23's for one-digit MNIST addition; its data is written here, at the paths that it names.
NeuPSL talks to its network over a loopback port. Every run starts from the same parameters.
"""

import json
import os
import pickle
import shutil
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import deephinge
import numpy as np
from measure import Row, Run, Setup, forked, launch, ratio, within
from mnist import read_mnist
from numpy.typing import NDArray
from versus_psl import run_psl

Config = dict[str, Any]
ADDITIONS = {"learn": range(300), "infer": range(300, 320)}
DEEP = "NeuralClassifier/2"
LEARNERS = ("Energy", "StructuredPerceptron")
# With the names that the layers have in torch_networks.lenet.
LENET = [
    *({"convolution": {"channels": 6, "kernel": 5}}, {"max-pool": 2}, "relu"),
    *({"convolution": {"channels": 16, "kernel": 5}}, {"max-pool": 2}, "relu"),
    *({"dense": {"units": 120, "name": "7"}}, "relu", {"dense": {"units": 84, "name": "9"}}, "relu"),
    *({"dense": {"units": 10, "name": "11"}}, "softmax"),
]
# On a difference's length: over that of NeuPSL's first gradient, and over the way that its outputs moved.
GRADIENT_TOLERANCE, OUTPUT_TOLERANCE = 0.01, 0.01


def write_data(config: Config, folder: Path, mnist: Path) -> None:
    def write(path: str, rows: Iterable[Iterable[object]]) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))

    count = 2 * ADDITIONS["infer"].stop
    pixels, labels = read_mnist(mnist, "train")
    images, digits = (pixels[:count] / 255).round(4).tolist(), labels[:count].tolist()
    options = config["predicates"][DEEP]["options"]
    write(options["entity-data-map-path"], ((i, *images[i], digits[i]) for i in range(count)))
    script = folder / options["model-path"].split("::")[0]
    script.parent.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("neupsl_lenet.py"), script)
    for phase, additions in ADDITIONS.items():
        pairs = [(2 * number, 2 * number + 1) for number in additions]
        sums = [(a, b, z) for a, b in pairs for z in range(19)]
        tables: dict[tuple[str, str], Iterable[Iterable[object]]] = {
            (DEEP, "targets"): ((image, x) for pair in pairs for image in pair for x in range(10)),
            ("ImageSum/3", "targets"): sums,
            ("ImageSum/3", "truth"): ((a, b, z, int(z == digits[a] + digits[b])) for a, b, z in sums),
            ("ImageSumBlock/2", "observations"): pairs,
            ("NumberSum/3", "observations"): ((x, y, x + y) for x, y in product(range(10), repeat=2)),
            ("PossibleDigits/2", "observations"): ((x, x + y) for x, y in product(range(10), repeat=2)),
        }
        for (predicate, partition), rows in tables.items():
            write(config["predicates"][predicate][partition][phase][0], rows)


def _write_first_parameters(path: Path) -> tuple[float, None]:
    # Imported in a fork, so that PyTorch is no part of the native network's memory.
    import torch
    from safetensors.torch import save_file
    from torch_networks import lenet

    torch.manual_seed(0)
    save_file(lenet().state_dict(), path)
    return 0, None


def _deep_model_step(folder: Path, engine: Callable[[], Run]) -> Run:
    """The median time between the ends of two steps. The answer is each step's outputs, and each one's gradient."""
    megabytes = engine().megabytes
    ends, outputs, gradients = zip(*pickle.loads((folder / "steps.pickle").read_bytes()), strict=True)
    (folder / "steps.pickle").unlink()
    return Run(statistics.median(later - earlier for earlier, later in pairwise(ends)), megabytes, (outputs, gradients))


def _native_step(config: Config, folder: Path, steps: int) -> tuple[float, NDArray[Any]]:
    """The mean time between the ends of two steps, and the outputs after the last."""
    predicates = config["predicates"] | {DEEP: config["predicates"][DEEP] | {"network": "lenet"}}
    networks = {"lenet": {"input": [1, 28, 28], "layers": LENET, "weights": "first.safetensors"}}
    (folder / "native.json").write_text(json.dumps(config | {"predicates": predicates, "networks": networks}))
    ends: list[tuple[float, float]] = []

    def note(activity: str, done: float, _: str) -> None:
        if activity == "training":
            ends.append((time.monotonic(), done * steps))

    warnings.filterwarnings("ignore", "options for PSL's")
    model = deephinge.Model.load(folder / "native.json")
    rate = predicates[DEEP]["options"]["learning-rate"]
    model.fit(epochs=steps, learning_rate=rate, schedule="constant", progress=note)
    seconds, timed_steps = np.subtract(ends[-1], ends[0])
    return float(seconds / timed_steps), model.predict(split="train")["NeuralClassifier"].values.reshape(-1, 10)


def _compare(setup: Setup, config: Config, folder: Path, learner: str) -> Iterator[Row]:
    def differ(ours: NDArray[Any], theirs: NDArray[Any], origin: NDArray[Any] | float, tolerance: float) -> str:
        return within(float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs - origin)), tolerance)

    steps, path = setup.size(10, 4), folder / "config.json"
    # PSL takes two steps more than it is asked for. A DeepModel's last outputs come before the last of them.
    config["options"] |= {"runtime.learn.method": learner, "gradientdescent.numsteps": steps - 1}
    path.write_text(json.dumps(config))
    package = partial(launch, sys.executable, "-m", "deephinge", "--config", path, "--output", folder / "run")
    theirs, native, same = setup.in_turns(
        partial(_deep_model_step, folder, partial(run_psl, path)),
        partial(forked, partial(_native_step, config, folder, steps)),
        partial(_deep_model_step, folder, package),
        patience=20,
    )
    outputs, gradients = theirs.answer
    for network, run, last in (("native", native, native.answer), ("the same DeepModel", same, same.answer[0][-1])):
        first = differ(same.answer[1][0], gradients[0], 0, GRADIENT_TOLERANCE) if run is same else None
        yield {
            "Learner and our network": f"{learner}, {network}",
            "ms": run.time(1e-3),
            "NeuPSL ms": theirs.time(1e-3),
            "Times faster": ratio(theirs, run),
            "MB": run.memory(),
            "NeuPSL MB": theirs.memory(),
            "Trained outputs differ by": differ(last, outputs[-1], outputs[0], OUTPUT_TOLERANCE),
            "First gradients": first,
        }


def steps(setup: Setup) -> Iterator[Row]:
    if not setup.neupsl:
        return
    config = json.loads(setup.neupsl.read_text())
    config["options"] |= {"runtime.log.level": "WARN"}
    # NeuPSL starts the python3 that it finds, and the DeepModel imports a module from this folder.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    folder = setup.scratch / "cli"
    folder.mkdir()
    write_data(config, folder, setup.mnist)
    forked(partial(_write_first_parameters, folder / "first.safetensors"))
    for learner in setup.size(LEARNERS, LEARNERS[:1]):
        yield from _compare(setup, config, folder, learner)
