"""Small tasks, and ways to run scripts that use them."""

import os
import subprocess
import sys
from pathlib import Path

import deephinge
import numpy as np

CLASSES = 3
WIDTH = 4
LAYERS = [{"dense": 8}, "relu", {"dense": CLASSES}, "softmax"]
# With every label known, an example's energy is the squared distance between the network's outputs and the truth.
RULES = ["1: Neural(I, C) = Label(I, C) ^2", "Label(I, +C) = 1 ."]
PREDICATES = {
    "Neural/2": {"network": "reader", "classes": CLASSES},
    "Label/2": {"evaluations": ["CategoricalEvaluator"]},
}
MPIRUN = [
    os.environ.get("DEEPHINGE_MPIRUN", "mpirun"),
    *("--allow-run-as-root", "--oversubscribe", "--mca", "mpi_yield_when_idle", "1"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "odls_base_sigkill_timeout", "0"),
]


def points(count=24, seed=0):
    """Features in which each class is a cluster, and the classes as rows of 0 and 1."""
    labels = np.arange(count) % CLASSES
    noise = np.random.default_rng(seed).normal(0, 0.2, (count, WIDTH))
    return (np.eye(WIDTH)[labels] + noise).astype(np.float32), np.eye(CLASSES)[labels]


def labelled(count=24, seed=0, features=None):
    values, truth = points(count, seed)
    atoms = [(item, label, value) for (item, label), value in np.ndenumerate(truth)]
    given = values if features is None else features
    return deephinge.Data(targets={"Label": atoms}, truth={"Label": atoms}, features={"Neural": given})


def classifier(network=LAYERS, **settings):
    return deephinge.Model(RULES, PREDICATES, {"reader": network}, **{"threads": 1, **settings})


def outputs_of(prediction, predicate="Neural"):
    atoms = prediction[predicate]
    matrix = np.zeros((len(atoms) // CLASSES, CLASSES))
    matrix[atoms.arguments] = atoms.values
    return matrix


def run_python(*words, ranks=1, folder=None):
    launcher = [*MPIRUN, "-n", str(ranks)] if ranks > 1 else []
    paths = [Path(__file__).parent, Path(deephinge.__file__).parents[1]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths)), "OMP_NUM_THREADS": "1"}
    command = [*launcher, sys.executable, "-B", *map(str, words)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", env=environment, cwd=folder, timeout=120
    )


def run_script(script, ranks=1):
    return run_python("-c", "import deephinge\nfrom tasks import *\n" + script, ranks=ranks)
