"""A model: rules, predicates, networks and what they have learned."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from deephinge import _core
from deephinge._adaptor import Adaptor, ExternalNetwork
from deephinge._data import Data, atoms_of, tables_of
from deephinge._declaring import model_text, require_external, setting_texts
from deephinge._messages import InputError
from deephinge._results import AtomValue, Explanation, Fit, Prediction, Push, Record
from deephinge.neupsl import find_deep_model

AnyPath = str | os.PathLike[str]
Source = Data | AnyPath | None
"""Facts in memory, the path of a dataset, or None for the model's own data."""
SplitName = Literal["train", "validation", "test"]
Progress = Callable[[str, float, str], object]
"""Gets the activity, the share of it that is done and a detail, up to ten times a second, from any thread."""

MOST_THREADS = 4096


class Model:
    """Weighted rules over facts and the outputs of networks.

    Every method takes settings as keywords, which hold for that call, and `threads`. Under MPI all ranks must make the
    same calls to the constructors, fit and predict.
    """

    def __init__(
        self,
        rules: str | Iterable[str],
        predicates: Iterable[str] | Mapping[str, Mapping[str, Any]],
        networks: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        """`rules` has one in each string, or is the text of a rule file. `predicates` are names such as "Knows/2", or
        their entries as in a model file. A network is a list of layers, an entry as in a model file, or a
        deephinge.pytorch.Network.
        """
        networks = networks or {}
        externals = {name: network for name, network in networks.items() if isinstance(network, ExternalNetwork)}
        self._open("<model>", model_text(rules, predicates, networks), None, externals, settings)

    @classmethod
    def load(
        cls,
        path: AnyPath,
        *,
        data: AnyPath | None = None,
        networks: Mapping[str, ExternalNetwork] | None = None,
        **settings: Any,
    ) -> "Model":
        """Reads a model file, a saved model, or the folder of a run.

        `data` is a dataset to use in place of the model's own data. `networks` stand in for those of the same names; a
        saved model's values are copied into them. A NeuPSL project's Python files are run once the model is used.
        """
        model = cls.__new__(cls)
        externals = {name: require_external(name, network) for name, network in (networks or {}).items()}
        model._open(path, None, data, externals, settings)
        return model

    @property
    def rules(self) -> list[str]:
        """The weighted rules, in the order of `weights`."""
        return [text for text, weighted in self._core.rules() if weighted]

    @property
    def weights(self) -> list[float]:
        """As written, taken from `start_from`, learned or assigned."""
        return self._of_weighted_rules(self._core.weights())

    @weights.setter
    def weights(self, weights: Iterable[float]) -> None:
        self._core.set_weights(self._of_all_rules([float(weight) for weight in weights]))

    def check(self, data: Source = None, *, split: SplitName = "train", **settings: Any) -> dict[str, dict[str, int]]:
        """Loads data without grounding it, and counts each predicate's observations, targets, truth and entities."""
        counts = iter(self._core.count_facts(self._call({split: data}, settings), _split(split)))
        return {name: {part.name: next(counts) for part in _core.Partition} for name in self._core.predicates()}

    def fit(
        self,
        data: Source = None,
        *,
        validation: Data | None = None,
        checkpoint: AnyPath | None = None,
        resume: bool = False,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Fit:
        """Learns the networks and the rule weights, from where they are now.

        `checkpoint` is a file that is written now and then, at the end, and on Ctrl-C; with `resume`, training goes on
        from it if it exists.
        """
        if validation is not None and not (isinstance(validation, Data) and isinstance(data, Data)):
            raise InputError("validation must be Data, beside training Data; a dataset has its own validation split")
        if resume and checkpoint is None:
            raise InputError("resume needs the path of a checkpoint")
        if checkpoint is not None and _core.rank() == 0:
            Path(checkpoint).parent.mkdir(parents=True, exist_ok=True)
        call = self._call({"train": data, "validation": validation}, settings, progress)
        text, records = self._core.fit(call, checkpoint, resume)
        summary = json.loads(text)
        steps, examples, left_out = (summary["training"][name] for name in ("steps", "examples", "left_out"))
        history = [Record(*record[:-1], self._of_weighted_rules(record[-1])) for record in records]
        return Fit(steps, examples, left_out, summary["parameters_hash"], summary["seconds"], history)

    def predict(
        self, data: Source = None, *, split: SplitName = "test", progress: Progress | None = None, **settings: Any
    ) -> Prediction:
        """Finds the most probable values of the targets, and scores them against any truth."""
        text, tables = self._core.predict(self._call({split: data}, settings, progress), _split(split))
        summary = json.loads(text)
        figures = {name: summary[name] for name in ("energy", "gap", "max_violation", "metrics", "seconds")}
        return Prediction(**figures, atoms={name: atoms_of(table) for name, table in tables.items()})

    def explain(
        self, atom: str, data: Source = None, *, split: SplitName = "test", most: int = 10, **settings: Any
    ) -> Explanation:
        """The ground rules that push an atom such as "Knows(a, b)" up and down, the `most` strongest each way."""
        if most < 0:
            raise InputError(f"most must be a whole number from 0; found {most}")
        call = self._call({split: data}, settings)
        found, decoded, up, down, text = self._core.explain(call, atom, _split(split), most)
        return Explanation(AtomValue(*found), decoded, _pushes(up), _pushes(down), text)

    def state_dict(self, network: str) -> dict[str, NDArray[np.float32]]:
        """Copies of a trained network's tensors, under PyTorch's names and in its layouts."""
        return self._core.state_dict(self._call({}, {}), network)

    def save(self, path: AnyPath) -> None:
        """Writes the rules, settings and all parameters, without data, to a .h5 file. Under MPI the root writes it."""
        if Path(path).suffix != ".h5":
            raise InputError(f"{path}: the name of a saved model must end in .h5")
        self._core.save(self._call({}, {}), path)

    def _open(
        self,
        path: AnyPath,
        text: tuple[str, dict[str, str]] | None,
        dataset: AnyPath | None,
        externals: Mapping[str, ExternalNetwork],
        settings: dict[str, Any],
    ) -> None:
        if isinstance(dataset, Data):
            raise InputError("a model's own data is the path of a dataset; give Data to fit and predict")
        self._externals = externals
        self._threads = settings.get("threads", 0)
        self._require_separate_networks()
        self._core = _core.Model(path, text, self._call({"train": dataset}, settings))

    def _require_separate_networks(self) -> None:
        owners: dict[int, str] = {}
        for name, network in self._externals.items():
            for identity in network.identities():
                if owners.setdefault(identity, name) != name:
                    advice = "give their predicates one network, or each its own copy"
                    raise InputError(f"the networks '{owners[identity]}' and '{name}' share parameters; {advice}")

    def _call(
        self,
        splits: Mapping[SplitName, Source],
        settings: dict[str, Any],
        progress: Progress | None = None,
        stand_in: Adaptor | None = None,
    ) -> _core.Call:
        """With `stand_in`, that is every deep predicate's network."""
        threads = settings.pop("threads", self._threads)
        if not isinstance(threads, int) or not 0 <= threads <= MOST_THREADS:
            raise InputError(f"threads must be a whole number from 0, for all, to {MOST_THREADS}; found {threads!r}")
        tables, dataset = [], None
        for split, source in splits.items():
            if isinstance(source, Data):
                tables.append(tables_of(source, _split(split), self._core))
            elif isinstance(source, str | os.PathLike):
                dataset = source
            elif source is not None:
                raise InputError(f"data must be deephinge.Data or a dataset's path; found {type(source).__name__}")
        externals = self._externals

        def find_network(predicate: str, network: str, options: dict[str, str], folder: Path) -> Adaptor | None:
            if stand_in is None and network in externals:
                return externals[network].adaptor()
            return stand_in or find_deep_model(predicate, network, options, folder)

        texts = dict(setting_texts(settings))
        return _core.Call(threads, progress, texts, tables, dataset, list(externals), find_network)

    def _of_weighted_rules(self, values: Sequence[float]) -> list[float]:
        return [value for value, (_, weighted) in zip(values, self._core.rules(), strict=True) if weighted]

    def _of_all_rules(self, weights: Sequence[float]) -> list[float]:
        if len(weights) != len(self.rules):
            raise InputError(f"the model has {len(self.rules)} weighted rules; found {len(weights)} weights")
        given = iter(weights)
        return [next(given) if weighted else 0 for _, weighted in self._core.rules()]


def _split(name: str) -> _core.Split:
    if name not in _core.Split.__members__:
        raise InputError(f"split must be train, validation or test; found {name!r}")
    return _core.Split[name]


def _pushes(pushes: "Iterable[_core.Push]") -> list[Push]:
    return [Push(*push[:-1], [AtomValue(*atom) for atom in push[-1]]) for push in pushes]
