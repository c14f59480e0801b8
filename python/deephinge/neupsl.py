"""Runs the `DeepModel` classes of NeuPSL projects in this process, with the methods of PSL 2.4 or of 3.0."""

import importlib
import importlib.util
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np

from deephinge._adaptor import Adaptor, Floats
from deephinge._messages import InputError

__all__ = ["DeepModel", "provide_pslpython"]


class DeepModel:
    """The base class that `pslpython.deeppsl.model` has where pslpython is not installed.

    A subclass defines internal_init_model (2.4) or internal_init (3.0), internal_predict and internal_fit, and may
    define the other internal_ methods.
    """


def provide_pslpython() -> None:
    """Makes `pslpython.deeppsl.model` importable, unless pslpython is installed. Loading a `model-path` calls this."""
    if sys.modules.get("pslpython") is not None or importlib.util.find_spec("pslpython") is not None:
        return
    package, deep, model = (types.ModuleType("pslpython" + rest) for rest in ("", ".deeppsl", ".deeppsl.model"))
    vars(package).update(__path__=[], deeppsl=deep)
    vars(deep).update(__path__=[], model=model)
    vars(model).update(DeepModel=DeepModel)
    sys.modules.update({module.__name__: module for module in (package, deep, model)})


def find_deep_model(_predicate: str, network: str, options: dict[str, str], folder: Path) -> Adaptor | None:
    """A declared network comes before `model-path`. The user's file is not run until the predicate is needed."""
    return None if network or "model-path" not in options else _DeepModelAdaptor(options, folder)


def _load_class(model_path: str, folder: Path) -> Any:
    provide_pslpython()
    source, separator, name = model_path.rpartition("::" if "::" in model_path else ".")
    if not source or (separator == "::" and not source.endswith(".py")):
        raise InputError(f"model-path must be file.py::Class or module.Class; found '{model_path}'")
    if separator == ".":
        return getattr(importlib.import_module(source), name)
    path = folder / source
    module = types.ModuleType(f"deephinge_model_{path.stem}")
    module.__file__ = str(path)
    # Dataclasses and pickle look a class's module up by its name.
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return getattr(module, name)


class _Instance:
    """An object of the user's class, in one application: learning or inference."""

    def __init__(self, model_class: Any, application: str, options: dict[str, str]) -> None:
        self._model = model_class()
        self._newer = self.defines("init") and not self.defines("init_model")
        prefix = application + "::"
        self._options = options | {key.removeprefix(prefix): options[key] for key in options if key.startswith(prefix)}
        self.call("init" if self._newer else "init_model", application)

    def defines(self, method: str) -> bool:
        """pslpython's own methods only raise or do nothing."""
        found = getattr(self._model, "internal_" + method, None)
        return found is not None and not str(getattr(found, "__module__", "")).startswith("pslpython.")

    def call(self, method: str, *arguments: object, **for_older: object) -> Any:
        if not self.defines(method):
            raise InputError(f"{type(self._model).__name__} does not define internal_{method}")
        function = getattr(self._model, "internal_" + method)
        if self._newer:
            return function(*arguments, dict(self._options))
        return function(*arguments, options={**self._options, **for_older})

    def notify(self, method: str, *arguments: object) -> None:
        if self.defines(method):
            self.call(method, *arguments)

    def predict(self, data: object, learning: bool, training: bool) -> Floats:
        self.notify("train_mode" if training else "eval_mode")
        result = self.call("predict", data, learn=learning)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise InputError("internal_predict must return the predictions and a dict")
        predictions = result[0].detach().cpu() if hasattr(result[0], "detach") else result[0]
        return np.asarray(predictions, dtype=np.float32, order="C")


class _DeepModelAdaptor(Adaptor):
    trains_itself = True

    def __init__(self, options: dict[str, str], folder: Path) -> None:
        self._options = options | {"relative-dir": str(folder)}
        self._learner: _Instance | None = None
        self._data: object = None
        self._steps_per_epoch = 0
        self._steps_in_epoch = 0

    def begin_training(self, flat: Floats, step: int, steps_per_epoch: int) -> None:
        if step > 0:
            raise InputError("a checkpoint does not hold a DeepModel's state, so its run cannot be resumed")
        self._learner = self._new_instance("learning")
        self._steps_per_epoch, self._steps_in_epoch = steps_per_epoch, 0

    def end_training(self) -> None:
        learner, data = self._learner, self._data
        self._learner = self._data = None
        assert learner is not None
        if self._steps_in_epoch > 0:
            learner.notify("epoch_end")
        # As in PSL, which lets a class evaluate and save the predictions of its last parameters.
        if data is not None:
            learner.predict(data, learning=True, training=False)
            learner.notify("eval", data)
        learner.notify("save")

    def forward(self, predicate: str, features: Floats, training: bool, key: int, gumbel: float) -> Floats:
        if gumbel > 0:
            raise InputError("gumbel needs a network's logits, which a DeepModel does not give; set it to 0")
        data = features.reshape(len(features), -1).astype(np.float64)
        if self._learner is None:
            return self._new_instance("inference").predict(data, learning=False, training=False)
        if training:
            self._data = data
            if self._steps_in_epoch == 0:
                self._learner.notify("epoch_start")
        return self._learner.predict(data, learning=training, training=training)

    def backward(self, predicate: str, gradient: Floats) -> list[Floats | None]:
        learner = self._learner
        assert learner is not None
        learner.call("fit", self._data, gradient)
        learner.notify("next_batch")
        self._steps_in_epoch += 1
        decides = learner.defines("is_epoch_complete")
        if learner.call("is_epoch_complete") if decides else self._steps_in_epoch == self._steps_per_epoch:
            self._steps_in_epoch = 0
            learner.notify("epoch_end")
        return []

    def _new_instance(self, application: str) -> _Instance:
        path = self._options.get(application + "::model-path", self._options["model-path"])
        return _Instance(_load_class(path, Path(self._options["relative-dir"])), application, self._options)
