"""Seconds for a full-batch step on NeuPSL's own one-digit rules: the real NeuPSL beside deephinge, on all cores.

Needs Java, pslpython, PyTorch and the deephinge package. The config is neupsl-ijcai23's for one-digit MNIST addition;
its data is written here, at the paths that it names. NeuPSL talks to its network over a loopback port.
"""

import gzip
import json
import os
import shutil
import statistics
import sys
import tempfile
import warnings
from collections.abc import Iterable
from importlib.metadata import distribution
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import deephinge
import numpy as np
from measure import Row, measure, mnist_parser, report
from numpy.typing import NDArray

Config = dict[str, Any]
ADDITIONS = {"learn": range(300), "infer": range(300, 320)}
DEEP = "NeuralClassifier/2"
LEARNERS = ("Energy", "StructuredPerceptron")
LENET = [
    *({"convolution": {"channels": 6, "kernel": 5}}, {"max-pool": 2}, "relu"),
    *({"convolution": {"channels": 16, "kernel": 5}}, {"max-pool": 2}, "relu"),
    *({"dense": 120}, "relu", {"dense": 84}, "relu", {"dense": 10}, "softmax"),
]


def read_idx(stem: Path, header: int, count: int) -> NDArray[np.uint8]:
    with stem.open("rb") if stem.exists() else gzip.open(stem.with_suffix(".gz")) as file:
        return np.frombuffer(file.read(header + count), dtype=np.uint8, offset=header)


def write_data(config: Config, folder: Path, mnist: Path) -> None:
    def write(path: str, rows: Iterable[Iterable[object]]) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))

    count = 2 * ADDITIONS["infer"].stop
    digits = read_idx(mnist / "train-labels-idx1-ubyte", 8, count).tolist()
    images = (read_idx(mnist / "train-images-idx3-ubyte", 16, count * 784).reshape(count, -1) / 255).round(4).tolist()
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


def deep_model_step(folder: Path, *command: object) -> float:
    """The median time between the ends of two steps, as the DeepModel notes them."""
    measure(command)
    times = [float(line) for line in (folder / "times.txt").read_text().split()]
    (folder / "times.txt").unlink()
    return statistics.median(later - earlier for earlier, later in pairwise(times))


def native_step(config: Config, path: Path, repeats: int = 5) -> float:
    """The mean over the same number of steps, without loading and grounding; the median of some runs."""
    predicates = config["predicates"] | {DEEP: config["predicates"][DEEP] | {"network": "lenet"}}
    networks = {"lenet": {"input": [1, 28, 28], "layers": LENET}}
    path.write_text(json.dumps(config | {"predicates": predicates, "networks": networks}))
    rate = predicates[DEEP]["options"]["learning-rate"]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "options for PSL's")
        fits = [deephinge.Model.load(path).fit(learning_rate=rate, schedule="constant") for _ in range(repeats)]
    stages = ("network", "solve", "communicate", "update")
    return statistics.median(sum(fit.seconds[stage] for stage in stages) / fit.steps for fit in fits)


def step_rows(config_path: Path, mnist: Path, steps: int = 8, learners: Iterable[str] = LEARNERS) -> list[Row]:
    config = json.loads(config_path.read_text())
    jar = distribution("pslpython").locate_file("pslpython/psl-runtime.jar")
    # NeuPSL starts the python3 that it finds, and the DeepModel imports a module from this folder.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "cli")
        folder.mkdir()
        write_data(config, folder, mnist)
        for learner in learners:
            # PSL takes two steps more than it is asked for.
            config["options"] |= {"runtime.learn.method": learner, "gradientdescent.numsteps": steps - 2}
            config["options"] |= {"runtime.log.level": "WARN"}
            path = folder / "config.json"
            path.write_text(json.dumps(config))
            theirs = deep_model_step(folder, "java", "-cp", jar, "org.linqs.psl.runtime.Runtime", path)
            ours = deep_model_step(folder, sys.executable, "-m", "deephinge", "--config", path, "--output", scratch)
            native = native_step(config, folder / "native.json")
            rows.append(
                {
                    "Learner": learner,
                    "NeuPSL seconds": theirs,
                    "Native network": native,
                    "Times faster": theirs / native,
                    "The same DeepModel": ours,
                    "Times faster with it": theirs / ours,
                }
            )
    return rows


def main() -> None:
    parser = mnist_parser(__doc__)
    parser.add_argument("config", type=Path, help="NeuPSL's config for one-digit addition")
    parser.add_argument("--learner", choices=LEARNERS, action="append", help="by default, both")
    given = parser.parse_args()
    rows = step_rows(given.config, given.mnist, max(3, round(8 * given.effort)), given.learner or LEARNERS)
    report(rows, given.json)


if __name__ == "__main__":
    main()
