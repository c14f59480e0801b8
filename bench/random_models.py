"""Small random models that use the whole rule language, and have one optimum."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any

CONSTANTS = ("a", "b", "10", "2")
ARITIES = {"Cue": 1, "Tie": 2, "Lit": 1, "Rel": 2}
CLOSED, OPEN = ("Cue", "Tie"), ("Lit", "Rel")


@dataclass(frozen=True)
class Rule:
    text: str
    # If PSL is known to misread the text: how, and the same rule in words that it reads as meant.
    quirk: str = ""
    plain_text: str = ""


@dataclass(frozen=True)
class RandomModel:
    rules: list[Rule]
    predicates: dict[str, Any]
    # Each weighted rule has a weight of its own, which tells its ground rules.
    squared_weights: set[float]

    def config(self, mended: Collection[str] = ()) -> dict[str, Any]:
        """With the rules of some quirks in plain words."""
        rules = [rule.plain_text if rule.quirk in mended else rule.text for rule in self.rules]
        return {"options": {}, "rules": rules, "predicates": self.predicates}

    def targets(self) -> list[tuple[str, ...]]:
        listed = {key.split("/")[0].upper(): data.get("targets", []) for key, data in self.predicates.items()}
        return [(name, *row) for name, rows in listed.items() for row in rows]


def _guarded(text: str, joined: list[str], with_guard: str) -> Rule:
    repeated = len(joined) > 1 and len(set(joined)) == 1
    return Rule(text, "a join of one atom with itself is a crash", with_guard) if repeated else Rule(text)


class _Draw:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.weights = [eighths / 8 for eighths in self.random.sample(range(2, 60), 12)]
        self.squared_weights: set[float] = set()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def predicate(self, name: str) -> dict[str, Any]:
        observations: list[list[object]] = []
        targets: list[list[str]] = []
        for row in product(CONSTANTS, repeat=ARITIES[name]):
            value = self.random.choice([0, 1, *(round(self.random.uniform(0.05, 0.95), 2),) * 3])
            if name in OPEN and (not targets or self.chance(0.75)):
                targets.append(list(row))
            elif self.chance(0.98 if name in OPEN else 0.7) or not observations:
                observations.append([*row, value])
        return {key: rows for key, rows in (("observations", observations), ("targets", targets)) if rows}

    def atom(self, names: tuple[str, ...], variables: list[str], used: list[str]) -> str:
        name = self.random.choice(names)
        terms = [
            f"'{self.random.choice(CONSTANTS)}'" if used and self.chance(0.1) else self.random.choice(variables)
            for _ in range(ARITIES[name])
        ]
        used += [term for term in terms if term in variables and term not in used]
        return f"{name}({', '.join(terms)})"

    def finish(self, text: str, hard_share: float, filters: str = "") -> str:
        if self.chance(hard_share):
            return f"{text} .{filters}"
        weight, squared = self.weights.pop(), self.chance(0.6)
        if squared:
            self.squared_weights.add(weight)
        return f"{weight}: {text}{' ^2' if squared else ''}{filters}"

    def logical(self) -> Rule:
        bound: list[str] = []
        body = [self.atom(CLOSED + OPEN, ["X", "Y", "Z"], bound) for _ in range(self.random.randint(1, 3))]
        if self.chance(0.3):
            body.append("!" + self.atom(CLOSED + OPEN, bound, bound))
        if len(bound) > 1 and self.chance(0.4):
            body.append(f"({bound[0]} {self.random.choice(['!=', '==', '%'])} {bound[1]})")
        heads = (OPEN, CLOSED + OPEN)[: self.random.randint(1, 2)]
        head = [self.random.choice(["", "", "!"]) + self.atom(names, bound, bound) for names in heads]
        body, head = list(dict.fromkeys(body)), list(dict.fromkeys(head))
        # PSL counts a literal of both body and head once, and has no other way to write it twice.
        head = [atom for atom in head if (atom[1:] if atom[0] == "!" else f"!{atom}") not in body] or ["Lit('a')"]
        text = self.finish(f"{' & '.join(body)} -> {' | '.join(head)}", 0.12)
        joined = [atom for atom in body if atom[0].isalpha()] + [atom[1:] for atom in head if atom[0] == "!"]
        return _guarded(text, joined, text.replace(" -> ", " & One('a') -> "))

    def relation(self) -> str:
        return f"{self.random.choice(['<=', '>=', '='])} {self.random.choice([0, 0.3, 0.5, 1, 1.5])}"

    def arithmetic(self) -> Rule:
        used: list[str] = []
        atoms = [self.atom(names, ["X", "Y"], used) for names in [OPEN] + [CLOSED + OPEN] * self.random.randint(1, 2)]
        text = f"{self.random.choice([0.5, 1, 2])} * {atoms[0]}"
        for atom in atoms[1:]:
            text += self.random.choice([" + ", " - "]) + self.random.choice(["", "0.5 * ", "@Max[1, 2] * "]) + atom
        rule = self.finish(f"{text} {self.relation()}", 0.1)
        return _guarded(rule, atoms, rule.replace(text, f"{text} + 0 * One('a')"))

    def summation(self) -> Rule:
        summed = self.random.choice(["Rel(X, +S)", "Rel(+S, X)", "Tie(X, +S)", "Lit(+S)"])
        filters = self.random.choice(["", "", "Cue(S)", "!Cue(S)", "Tie(X, S) & (X != S)", "Tie(S, X) & !Cue(X)"])
        divisor = self.random.choice(["", " / @Max[1, |S|]", " / 2"])
        text = (
            f"{summed}{divisor} {self.random.choice(['<=', '>=', '='])} {self.random.choice(['Lit(X)', 'Rel(X, X)'])}"
        )
        if summed.startswith("Rel") and self.chance(0.5):
            text = f"{summed} {self.relation()}"
        return Rule(self.finish(text, 0.25, filters and f" {{S: {filters}}}"))

    def quirky(self) -> Rule:
        quirk, text, plain = self.random.choice(
            [
                ("a run of numbers is one coefficient", "0.2 + 0.5 * Cue(X) <= Lit(X)", "0.5 * Cue(X) + 0.2 <= Lit(X)"),
                ("a bound on one atom is dropped", "4 * Lit(X) <= 1", "4 * Lit(X) + 0 * One('a') <= 1"),
            ]
        )
        rule = self.finish(text, 0.3)
        return Rule(rule, quirk, rule.replace(text, plain))


def random_model(seed: int) -> RandomModel:
    draw = _Draw(seed)
    predicates = {f"{name}/{arity}": draw.predicate(name) for name, arity in ARITIES.items()}
    predicates["One/1"] = {"observations": [["a", 1]]}
    kinds = draw.random.choices([draw.logical, draw.arithmetic, draw.summation], [3, 1, 1], k=draw.random.randint(2, 6))
    rules = [kind() for kind in kinds + [draw.quirky] * draw.chance(0.1)]
    # A square on every target makes the optimum unique, so that values can be compared.
    rules += [Rule("8: Lit(P) = 0.4 ^2"), Rule("9: Rel(P, Q) = 0.6 ^2")]
    return RandomModel(rules, predicates, draw.squared_weights | {8, 9})
