"""Seeded generators of PSL projects with about a chosen number of ground rules."""

import argparse
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

CLASSES = 5
LINKS_PER_NODE = 5

Columns = Sequence[NDArray[Any]]
# For each "Name/arity", the columns of its observations, targets and truth.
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
    known, true = (random.random(nodes) < 0.1)[node], (node % CLASSES == label).astype(int)
    return {
        "observations": [node[known], label[known], true[known]],
        "targets": [node[~known], label[~known]],
        "truth": [node[~known], label[~known], true[~known]],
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


def many_rules(random: Generator, rows: int, power: str) -> Model:
    """A thousand rules, with weights from 0.01 to 100: one for each kind of link and each class."""
    kinds, nodes = 1000 // CLASSES, max(rows // 25, 2 * CLASSES)
    links = _links(random, nodes, 1)
    rules = [
        f"{10 ** random.uniform(-2, 2):.4f}: Link(A, B, '{kind}') & Label(A, '{label}') -> Label(B, '{label}'){power}"
        for kind in range(kinds)
        for label in range(CLASSES)
    ]
    rules[-2:] = [f"0.01: !Label(A, C){power}", "Label(A, +C) = 1 ."]
    observed = [*links, random.integers(kinds, size=len(links[0]))]
    return rules, {"Link/3": {"observations": observed}, "Label/2": _labels(random, nodes)}


def _small_graph(random: Generator, nodes: int) -> NDArray[Any]:
    """The links of a path through the nodes, and of twice as many random others."""
    start, end = _pairs(np.arange(nodes), np.arange(nodes))
    others = random.choice(np.flatnonzero((end != start) & (end != start + 1)), 2 * nodes, replace=False)
    chosen = np.concatenate([np.flatnonzero(end == start + 1), others])
    return np.stack([start[chosen], end[chosen]])


def small_graphs(random: Generator, rows: int, *, alike: bool = False) -> Model:
    """Separate graphs of 6 to 40 nodes, or else copies of one of 23, whose nodes have noisy scores for their graph's
    class. Every third node of a graph has truth."""
    count = max(round(rows / 818), 1)
    sizes = np.full(count, 23) if alike else random.integers(6, 41, size=count)
    graphs = [_small_graph(random, 23)] * count if alike else [_small_graph(random, size) for size in sizes]
    firsts = np.cumsum(sizes) - sizes
    links = np.hstack([graph + first for graph, first in zip(graphs, firsts, strict=True)])
    node, label = _pairs(np.arange(sizes.sum()), np.arange(CLASSES))
    true = (np.repeat(random.integers(CLASSES, size=count), sizes)[node] == label).astype(int)
    known = (node - np.repeat(firsts, sizes)[node]) % 3 == 0
    rules = [
        "2: Score(A, C) -> Label(A, C) ^2",
        "0.3: Link(A, B) & Label(A, C) -> Label(B, C) ^2",
        "0.2: Link(A, B) & Label(B, C) -> Label(A, C) ^2",
        "Label(A, +C) = 1 .",
    ]
    return rules, {
        "Link/2": {"observations": list(links)},
        "Score/2": {"observations": [node, label, 0.3 * true + random.uniform(0.01, 0.7, len(node))]},
        "Label/2": {"targets": [node, label], "truth": [node[known], label[known], true[known]]},
    }


GENERATORS: Mapping[str, Callable[[Generator, int], Model]] = {
    "classification": partial(classification, power=" ^2", skew=1),
    "classification-linear": partial(classification, power="", skew=1),
    "skewed": partial(classification, power=" ^2", skew=3),
    "skewed-linear": partial(classification, power="", skew=3),
    "links": partial(link_prediction, power=" ^2"),
    "links-linear": partial(link_prediction, power=""),
    "many-rules": partial(many_rules, power=" ^2"),
    "many-rules-linear": partial(many_rules, power=""),
    "small-graphs": small_graphs,
}
Files = dict[str, dict[str, list[str]]]


def _write_config(rules: list[str], predicates: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    options = {"runtime.db.intids": True, "runtime.inference.output.results.dir": str(folder.resolve() / "inferred")}
    config = folder / "model.json"
    config.write_text(json.dumps({"options": options, "rules": rules, "predicates": predicates}, indent=1))
    return config


def write_model(model: Model, folder: Path, *, truth: bool = False) -> Path:
    """Returns the config."""
    rules, tables = model
    predicates: Files = {predicate: {} for predicate in tables}
    folder.mkdir(parents=True, exist_ok=True)
    for predicate, partitions in tables.items():
        for partition, columns in partitions.items():
            if truth or partition != "truth":
                path = folder.resolve() / f"{predicate.split('/')[0]}-{partition}.tsv"
                line = "\t".join("%.4f" if column.dtype.kind == "f" else "%d" for column in columns) + "\n"
                path.write_text("".join(line % row for row in zip(*(c.tolist() for c in columns), strict=True)))
                predicates[predicate][partition] = [str(path)]
    return _write_config(rules, predicates, folder)


def write_family(family: str, rows: int, folder: Path, *, truth: bool = False, seed: int = 0) -> Path:
    return write_model(GENERATORS[family](np.random.default_rng(seed), rows), folder, truth=truth)


def write_jester(project: Path, folder: Path) -> Path:
    """The rules, with their written weights, and the inference data of a project in the layout of psl-examples."""
    path = next(project.resolve().glob("cli/*.json"))
    config = json.loads(re.sub(r"^\s*//.*", "", path.read_text(), flags=re.MULTILINE))
    predicates = {
        predicate: {
            partition: [str(path.parent / file) for file in sections[partition]["infer"]]
            for partition in ("observations", "targets")
            if partition in sections
        }
        for predicate, sections in config["predicates"].items()
    }
    return _write_config(config["rules"], predicates, folder)


def every_family(rows: int, folder: Path, jester: Path | None = None) -> Iterator[tuple[str, Path]]:
    """Names and configs. Jester, if its folder is given, has one size."""
    for family in GENERATORS:
        yield family, write_family(family, rows, folder / family)
    if jester:
        yield "jester", write_jester(jester, folder / "jester")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=GENERATORS)
    parser.add_argument("rows", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    print(write_family(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
