"""Python values as the text of a model file and of its settings."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from deephinge._adaptor import ExternalNetwork
from deephinge._messages import InputError


def setting_texts(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """learning_rate=0.1 is learning-rate, and warp={"degrees": 15} is warp.degrees."""
    for keyword, value in settings.items():
        name = prefix + str(keyword).replace("_", "-")
        if isinstance(value, Mapping):
            yield from setting_texts(value, name + ".")
        elif isinstance(value, list | tuple):
            yield name, ",".join(map(str, value))
        else:
            yield name, str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def require_external(name: str, network: object) -> ExternalNetwork:
    if isinstance(network, ExternalNetwork):
        return network
    advice = 'wrap a PyTorch module as deephinge.pytorch.Network(module, outputs="logits")'
    raise InputError(f"the network '{name}' cannot be a {type(network).__name__}; {advice}")


def model_text(
    rules: str | Iterable[str], predicates: Iterable[str] | Mapping[str, Mapping[str, Any]], networks: Mapping[str, Any]
) -> tuple[str, dict[str, str]]:
    """The JSON of a model file, and the text of any rule file that it names."""
    entries = predicates if isinstance(predicates, Mapping) else {name: {} for name in predicates}
    model = {
        "rules": "<rules>" if isinstance(rules, str) else list(rules),
        "predicates": {name: _predicate(entry) for name, entry in entries.items()},
        "networks": {name: _network(name, network) for name, network in networks.items()},
        # Without this section the defaults would be PSL's.
        "training": {},
    }
    return json.dumps(model, indent=1, default=_plain), {"<rules>": rules} if isinstance(rules, str) else {}


def _predicate(entry: object) -> object:
    return {"type": "DeepPredicate", **entry} if isinstance(entry, Mapping) and "classes" in entry else entry


def _network(name: str, network: object) -> object:
    if isinstance(network, Mapping):
        return network
    if isinstance(network, list | tuple):
        return {"layers": network}
    require_external(name, network)
    return {"external": True}


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(f"a model's declaration cannot hold a {type(value).__name__}; give data as deephinge.Data")
