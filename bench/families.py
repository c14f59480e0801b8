"""Seeded generators of PSL projects with about a chosen number of ground rules."""

import argparse
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

CLASSES = 5
LINKS_PER_NODE = 5

Columns = Sequence[NDArray[Any]]
# For each "Name/arity", the columns of its observations and targets.
Tables = Mapping[str, Mapping[str, Columns]]
Model = tuple[list[str], Tables]


def _pairs(left: NDArray[Any], right: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    return np.repeat(left, len(right)), np.tile(right, len(left))


def _links(random: Generator, nodes: int, skew: float) -> Columns:
    """Distinct links, four in five within a class. A node's class is its number modulo CLASSES."""
    count = LINKS_PER_NODE * nodes
    start = random.integers(nodes, size=count)
    end = (nodes * random.random(count) ** skew).astype(np.int64)
    end = np.where(random.random(count) < 0.8, end - end % CLASSES + start % CLASSES, end)
    distinct = np.unique((start * nodes + end)[(start != end) & (end < nodes)])
    return np.divmod(random.permutation(distinct), nodes)


def _labels(random: Generator, nodes: int) -> Mapping[str, Columns]:
    """A tenth of the nodes are labelled."""
    node, label = _pairs(np.arange(nodes), np.arange(CLASSES))
    known = (random.random(nodes) < 0.1)[node]
    return {
        "observations": [node[known], label[known], (node % CLASSES == label)[known].astype(int)],
        "targets": [node[~known], label[~known]],
    }


def classification(random: Generator, rows: int, power: str, skew: float) -> Model:
    """Linked nodes have the same class. A skew above 1 gives the graph hubs."""
    nodes = max(rows // 50, 2 * CLASSES)
    rules = [
        f"1.0: Link(A, B) & Label(A, C) -> Label(B, C){power}",
        f"0.6: Link(A, B) & Label(B, C) -> Label(A, C){power}",
        f"0.01: !Label(A, C){power}",
        "Label(A, +C) = 1 .",
    ]
    return rules, {"Link/2": {"observations": _links(random, nodes, skew)}, "Label/2": _labels(random, nodes)}


def link_prediction(random: Generator, rows: int, power: str) -> Model:
    """Knowing is transitive, symmetric, and likelier between similar people."""
    people = max(round((rows / 0.85) ** (1 / 3)), 4)
    one, other = _pairs(np.arange(people), np.arange(people))
    one, other = one[one != other], other[one != other]
    alike = one % 4 == other % 4
    similar = np.where(alike, random.uniform(0.6, 1, len(one)), random.uniform(0.01, 0.7, len(one)))
    draws = random.random((2, people, people))[:, np.minimum(one, other), np.maximum(one, other)]
    known, knows = draws[0] < 0.1, alike != (draws[1] < 0.1)
    rules = [
        f"5: Knows(A, B) & Knows(B, C) & (A != C) -> Knows(A, C){power}",
        f"20: Similar(A, B) -> Knows(A, B){power}",
        f"5: !Knows(A, B){power}",
        "Knows(A, B) = Knows(B, A) .",
    ]
    return rules, {
        "Similar/2": {"observations": [one, other, similar]},
        "Knows/2": {
            "observations": [one[known], other[known], knows[known].astype(int)],
            "targets": [one[~known], other[~known]],
        },
    }


def many_rules(random: Generator, rows: int) -> Model:
    """A thousand rules, with weights from 0.01 to 100: one for each kind of link and each class."""
    kinds, nodes = 1000 // CLASSES, max(rows // 25, 2 * CLASSES)
    links = _links(random, nodes, 1)
    rules = [
        f"{10 ** random.uniform(-2, 2):.4f}: Link(A, B, '{kind}') & Label(A, '{label}') -> Label(B, '{label}') ^2"
        for kind in range(kinds)
        for label in range(CLASSES)
    ]
    rules[-2:] = ["0.01: !Label(A, C) ^2", "Label(A, +C) = 1 ."]
    observed = [*links, random.integers(kinds, size=len(links[0]))]
    return rules, {"Link/3": {"observations": observed}, "Label/2": _labels(random, nodes)}


GENERATORS: Mapping[str, Callable[[Generator, int], Model]] = {
    "classification": partial(classification, power=" ^2", skew=1),
    "classification-linear": partial(classification, power="", skew=1),
    "skewed": partial(classification, power=" ^2", skew=3),
    "skewed-linear": partial(classification, power="", skew=3),
    "links": partial(link_prediction, power=" ^2"),
    "links-linear": partial(link_prediction, power=""),
    "many-rules": many_rules,
    "tiny": lambda random, _: classification(random, 1000, " ^2", 1),
}
FAMILIES = [*GENERATORS, "jester"]


def _write_tables(tables: Tables, folder: Path) -> dict[str, dict[str, list[str]]]:
    predicates: dict[str, dict[str, list[str]]] = {}
    for predicate, partitions in tables.items():
        for partition, columns in partitions.items():
            path = folder / f"{predicate.split('/')[0]}-{partition}.tsv"
            formats = ["%.4f" if column.dtype.kind == "f" else "%d" for column in columns]
            np.savetxt(path, np.column_stack(columns), fmt=formats, delimiter="\t")
            predicates.setdefault(predicate, {})[partition] = [str(path)]
    return predicates


def _inference_phase(project: Path) -> tuple[list[str], dict[str, dict[str, list[str]]]]:
    """The rules, with their written weights, and the inference data of a project in the layout of psl-examples."""
    path = next(project.resolve().glob("cli/*.json"))
    config = json.loads(re.sub(r"^\s*//.*", "", path.read_text(), flags=re.MULTILINE))
    return config["rules"], {
        predicate: {
            partition: [str(path.parent / file) for file in sections[partition]["infer"]]
            for partition in ("observations", "targets")
            if partition in sections
        }
        for predicate, sections in config["predicates"].items()
    }


def write_project(family: str, rows: int, folder: Path, seed: int = 0, jester: Path | None = None) -> Path:
    """Returns the config. Jester is the project in the folder `jester`, and like the tiny model has one size."""
    folder.mkdir(parents=True, exist_ok=True)
    if family != "jester":
        rules, tables = GENERATORS[family](np.random.default_rng(seed), rows)
        predicates = _write_tables(tables, folder.resolve())
    elif jester:
        rules, predicates = _inference_phase(jester)
    else:
        raise ValueError("the family 'jester' needs the folder of that project")
    options = {"runtime.db.intids": True, "runtime.inference.output.results.dir": str(folder.resolve() / "inferred")}
    config = folder / "model.json"
    config.write_text(json.dumps({"options": options, "rules": rules, "predicates": predicates}, indent=1))
    return config


def add_family_arguments(parser: argparse.ArgumentParser, families: list[str], rows: int) -> None:
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=families)
    parser.add_argument("--rows", nargs="+", type=int, default=[rows], help="about this many ground rules")
    parser.add_argument("--jester", type=Path, help="the folder of the Jester project of psl-examples")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=GENERATORS)
    parser.add_argument("rows", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    print(write_project(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
