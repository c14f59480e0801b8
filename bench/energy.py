"""The energy and violation of an answer, by table joins that share no code with either engine.

It knows the rules that the benchmark families use: implications and negative priors over integer ids, a hard sum
`P(A, +C) = 1 .` and a hard equality of two atoms.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

_LITERAL = re.compile(r"([!~]?)\s*(\w+)\(([^)]*)\)")
_CONSTANT = re.compile(r"'(\d+)'")
_DIFFERENT = re.compile(r"\((\w+) != (\w+)\)")

# By predicate: its atoms, with the columns 0, 1, ..., "value" and "target".
Atoms = Mapping[str, pd.DataFrame]


def _read(path: Path | str, arity: int, *, target: bool) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t", header=None).rename(columns={arity: "value"})
    return table.assign(value=table.get("value", 1.0), target=int(target))


def _read_atoms(config: Path, answer: Path) -> Atoms:
    atoms = {}
    for predicate, files in json.loads(config.read_text())["predicates"].items():
        name, arity = predicate.upper().split("/")
        tables = [_read(path, int(arity), target=False) for path in files.get("observations", [])]
        if "targets" in files:
            tables.append(_read(answer / f"{name}.txt", int(arity), target=True))
            if len(tables[-1]) != sum(len(_read(path, int(arity), target=True)) for path in files["targets"]):
                raise ValueError(f"{answer} does not have one value for each target of {name}")
        atoms[name] = pd.concat(tables)
    return atoms


def _match(atoms: Atoms, name: str, arguments: str) -> pd.DataFrame:
    """The atoms, with a column for each variable."""
    return atoms[name.upper()].rename(columns=dict(enumerate(term.strip() for term in arguments.split(","))))


def _join(rows: pd.DataFrame, table: pd.DataFrame, sign: int, how: str) -> pd.DataFrame:
    """Adds one more atom to each row's distance. An atom that an outer join misses is observed at 0."""
    keys = [column for column in table.columns if column in rows.columns]
    rows = rows.merge(table, on=keys, how=how) if keys else rows.merge(table, how="cross")
    rows["distance"] += sign * rows.pop("value").fillna(0)
    rows["targets"] += rows.pop("target").fillna(0)
    return rows


def _start(distance: float) -> pd.DataFrame:
    return pd.DataFrame({"distance": [distance], "targets": [0.0]})


def _forms(rules: Iterable[str]) -> Mapping[str, pd.DataFrame]:
    """Weighted rules that differ only in their constants are one form, with a row for each rule's weight and
    constants. The form has the variables _0, _1, ... in their place."""
    forms = defaultdict(list)
    for rule in rules:
        weight, clause = rule.split(":")
        constants = {f"_{number}": int(text) for number, text in enumerate(_CONSTANT.findall(clause))}
        forms[_CONSTANT.sub("{}", clause).format(*constants)].append({"weight": float(weight), **constants})
    return {form: pd.DataFrame(rows) for form, rows in forms.items()}


def _clause_energy(atoms: Atoms, rule: str, instances: pd.DataFrame) -> float:
    *body, head = re.split(r"->|>>", rule)
    literals = [(bool(sign), name, terms) for sign, name, terms in _LITERAL.findall(head)]
    literals += [(not sign, name, terms) for sign, name, terms in _LITERAL.findall("".join(body))]
    rows = _start(1.0 - sum(negated for negated, _, _ in literals)).merge(instances, how="cross")
    for negated, name, terms in sorted(literals, key=lambda literal: not literal[0]):
        rows = _join(rows, _match(atoms, name, terms), 1 if negated else -1, "inner" if negated else "left")
    for left, right in _DIFFERENT.findall(rule):
        rows = rows[rows[left] != rows[right]]
    costs = rows["weight"] * rows["distance"].clip(lower=0) ** (2 if rule.endswith("^2") else 1)
    return float(costs[rows["targets"] > 0].sum())


def _equality_distances(atoms: Atoms, rule: str) -> pd.Series:
    left, *right = (_match(atoms, name, terms) for _, name, terms in _LITERAL.findall(rule))
    if right:
        rows = _join(_join(_start(0.0), left, 1, "inner"), right[0], -1, "inner")
    else:
        plain = [column for column in left.columns if column[0].isupper()]
        rows = _join(_start(-1.0), left.groupby(plain)[["value", "target"]].sum(), 1, "inner")
    return rows["distance"][rows["targets"] > 0].abs()


def energy_and_violation(config: Path, answer: Path) -> tuple[float, float]:
    """Of the predictions in the folder `answer`, with the weights as written."""
    atoms = _read_atoms(config, answer)
    rules = json.loads(config.read_text())["rules"]
    forms = _forms(rule for rule in rules if not rule.endswith("."))
    violations = [float(_equality_distances(atoms, rule).max()) for rule in rules if rule.endswith(".")]
    return sum(_clause_energy(atoms, *form) for form in forms.items()), max(violations, default=0.0)
