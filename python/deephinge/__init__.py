"""Deep Hinge-Loss Markov Random Fields: weighted rules over facts and the outputs of neural networks.

PyTorch is needed only by `deephinge.pytorch`.
"""

import atexit
from pathlib import Path

# First, so that an environment with a newer C++ runtime than the system's, such as conda's, loads its own.
import numpy  # noqa: F401

from deephinge import _core
from deephinge._core import rank, ranks
from deephinge._data import Atoms, Data, Features
from deephinge._messages import DeepHingeWarning, InputError, SolveError
from deephinge._model import Model
from deephinge._results import AtomValue, Explanation, Fit, Prediction, Push, Record

__all__ = [
    "DATASETS",
    "AtomValue",
    "Atoms",
    "Data",
    "DeepHingeWarning",
    "Explanation",
    "Features",
    "Fit",
    "InputError",
    "Model",
    "Prediction",
    "Push",
    "Record",
    "SolveError",
    "rank",
    "ranks",
]
__version__ = _core.version

DATASETS = Path(__file__).with_name("datasets")
"""The folder of the standard tasks' model files, such as mnist-addition/addition.yaml."""

atexit.register(_core.leave_world)
