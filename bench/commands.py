"""Whole processes of each command, of the Python package and of the C++ library, at several sizes."""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from families import CLASSES, small_graphs, write_family, write_model
from measure import ADDITION, FAILED, ROOT, Row, Run, Setup, ground_rules, launch, ratio, within

PATIENCE = 5  # Seconds; less than elsewhere, since there are many long jobs.

# A row's name and its result. The jobs of one task run in order, since each may read what the last one wrote.
Jobs = Iterator[tuple[str, Run]]


def _alone(setup: Setup, name: str, job: Callable[..., Run], *words: object) -> tuple[str, Run]:
    return name, setup.in_turns(partial(job, *words), patience=PATIENCE)[0]


def _three_ways(setup: Setup, name: str, command: Callable[[], Run], *inputs: Path) -> Jobs:
    """The command, the package and the library, which must give the same bits."""
    package = partial(launch, sys.executable, ROOT / "bench/package.py", *inputs)
    library = partial(launch, setup.build / "bench/bench_library", *inputs)
    program, *others = setup.in_turns(command, package, library, patience=PATIENCE)
    yield name, program
    for way, run in zip(("from Python", "from C++"), others, strict=True):
        *hashes, energy = run.answer.split()
        same = float(energy) == program.answer["energy"] and set(hashes) <= {program.answer["parameters_hash"]}
        yield f"the same {way}" if same else f"{FAILED}: another answer {way}", run


def _first_atom(folder: Path, predicate: str) -> str:
    with (folder / f"{predicate.upper()}.txt").open() as lines:
        return f"{predicate}({', '.join(next(lines).split()[:-1])})"


def _addition(setup: Setup, scale: float) -> Jobs:
    data, run, plain = setup.scratch / "addition.h5", setup.scratch / "run", setup.deephinge
    sizes = ("--train", round(30_000 * scale), "--test", round(5000 * scale))
    yield _alone(setup, "`prepare`", plain, "prepare", "mnist-addition", "--mnist", setup.mnist, *sizes, "-o", data)
    yield _alone(setup, "`check`", plain, "check", ADDITION, "--data", data)
    train = partial(setup.into, "run", "train", ADDITION, "--data", data, "--epochs", 1)
    yield from _three_ways(setup, "`train`, 1 epoch", train, ADDITION, data)
    yield _alone(setup, "`infer`", setup.into, "inferred", "infer", run)
    yield _alone(setup, "`explain`", plain, "explain", run, _first_atom(run, "Digit"))
    yield _alone(setup, "`export`", plain, "export", run, "-o", setup.scratch / "lenet.safetensors")


def _sudoku(setup: Setup, scale: float) -> Jobs:
    data, model = setup.scratch / "sudoku.h5", ROOT / "datasets/sudoku/sudoku-9.yaml"
    sizes = ("--size", 9, "--train", round(100 * scale), "--test", round(1000 * scale))
    yield _alone(setup, "`prepare`", setup.deephinge, "prepare", "sudoku", "--mnist", setup.mnist, *sizes, "-o", data)
    yield _alone(setup, "`train`, 1 epoch", setup.into, "run", "train", model, "--data", data, "--epochs", 1)


def _write_citations(papers: int, folder: Path) -> None:
    """Files with the shape of Cora's: 1,433 words, 18 of them and 2 citations for each paper, and 7 topics."""
    random = np.random.default_rng(0)
    with (folder / "cora.content").open("wb") as file:
        for paper in range(papers):
            words = np.frombuffer(b"0\t" * 1433, np.uint8).copy()
            words[2 * np.append(random.integers(1433, size=12), 7 * random.integers(204, size=6) + paper % 7)] += 1
            file.write(b"%d\t%btopic%d\n" % (paper, words.tobytes(), paper % 7))
    citing = np.repeat(np.arange(papers), 2)
    cited = 7 * random.integers(papers // 7, size=len(citing)) + (citing + (random.random(len(citing)) < 0.2)) % 7
    np.savetxt(folder / "cora.cites", np.column_stack([cited, citing]), fmt="%d")


def _citation(setup: Setup, scale: float) -> Jobs:
    data, model = setup.scratch / "cora.h5", ROOT / "datasets/citation/cora.yaml"
    _write_citations(round(2708 * scale), setup.scratch)
    files = ("--files", setup.scratch, "--name", "cora")
    yield _alone(setup, "`prepare`", setup.deephinge, "prepare", "citation", *files, "-o", data)
    yield _alone(setup, "`train`", setup.into, "run", "train", model, "--data", data)


def _project(setup: Setup, scale: float) -> Jobs:
    rows, data, inferred = round(1_000_000 * scale), setup.scratch / "project.h5", setup.scratch / "inferred"
    config = write_family("classification", rows, setup.scratch / "project")
    yield _alone(setup, "`check`", setup.deephinge, "check", config)
    yield from _three_ways(setup, "`--config`", partial(setup.into, "inferred", "--config", config), config)
    yield _alone(setup, "`explain`", setup.deephinge, "explain", inferred, _first_atom(inferred, "Label"))
    yield _alone(setup, "`import`", setup.deephinge, "import", config, "-o", data)
    yield _alone(setup, "`infer --data`", setup.into, "inferred", "infer", config, "--data", data)
    labelled = write_family("classification", rows, setup.scratch / "project", truth=True)
    yield _alone(setup, "`train`, 3 steps", setup.into, "run", "train", labelled, "--epochs", 3)


def _experiment(setup: Setup, scale: float) -> Jobs:
    part = ("--splits", 1, "--variants", "warps", "-D", f"epochs={math.ceil(20 * scale)}")
    output = ("-o", setup.scratch / "experiment", "--overwrite")
    yield _alone(setup, "`reproduce`", setup.deephinge, "reproduce", "--mnist", setup.mnist, *part, *output)


TASKS = {
    "30,000 + 5,000 additions": _addition,
    "100 + 1,000 Sudokus, 9 × 9": _sudoku,
    "2,708 papers": _citation,
    "1,000,000 ground rules": _project,
    "20 epochs of one split": _experiment,
}


def commands(setup: Setup) -> Iterator[Row]:
    for task, jobs in TASKS.items():
        rows: dict[int, dict[str, object]] = defaultdict(dict)
        for scale in setup.size((0.02, 1, 10), (0.02, 0.2)):
            for number, (name, run) in enumerate(jobs(setup, scale)):
                if FAILED not in str(rows[number].get("Command")):
                    rows[number] |= {"Size × 1": None if number else task, "Command": name}
                rows[number] |= {f"× {scale}, s": run.time(), f"× {scale}, MB": run.memory()}
        yield from rows.values()


def write_deep_graphs(rows: int, folder: Path, *, alike: bool) -> Path:
    """Small graphs whose scores come from a network, which reads 32 noisy features of each node."""
    random = np.random.default_rng(0)
    rules, tables = small_graphs(random, rows, alike=alike)
    scores = tables["Score/2"]["observations"][2].reshape(-1, CLASSES)
    path = write_model((rules, {name: tables[name] for name in ("Link/2", "Label/2")}), folder, truth=True)
    np.save(folder / "nodes.npy", (scores @ random.normal(size=(CLASSES, 32))).astype(np.float32))
    config = json.loads(path.read_text())
    config["options"] |= {"runtime.learn": True, "runtime.inference": True}
    config["predicates"]["Score/2"] = {"type": "DeepPredicate", "network": "scorer", "classes": CLASSES}
    config["predicates"]["Score/2"]["features"] = "nodes.npy"
    config["networks"] = {"scorer": {"layers": [{"dense": 64}, "relu", {"dense": CLASSES}, "softmax"]}}
    path.write_text(json.dumps(config | {"training": {"epochs": 3}}, indent=1))
    return path


def structures(setup: Setup) -> Iterator[Row]:
    """Examples that all differ in structure, beside as many ground rules in examples that share one."""

    def store(kind: str) -> Run:
        return setup.deephinge("import", setup.scratch / kind / "model.json", "-o", setup.scratch / kind / "data.h5")

    def train(kind: str) -> Run:
        folder = setup.scratch / kind
        return setup.into(f"{kind}/run", "train", folder / "model.json", "--data", folder / "data.h5")

    def infer(kind: str) -> Run:
        return setup.into(f"{kind}/inferred", "infer", setup.scratch / kind / "run")

    def infer_from_text(kind: str) -> Run:
        folder = setup.scratch / kind
        return setup.into(f"{kind}/inferred", "infer", folder / "model.json", "-D", f"start-from={folder / 'run'}")

    kinds = ("different", "alike")
    jobs = {"`import`": store, "`train`, 3 epochs": train, "`infer`": infer, "`infer`, from text": infer_from_text}
    for size in setup.size((1_000_000, 10_000_000), (200_000,)):
        for kind in kinds:
            write_deep_graphs(size, setup.scratch / kind, alike=kind == "alike")
        results = {
            name: setup.in_turns(*(partial(job, kind) for kind in kinds), patience=PATIENCE)
            for name, job in jobs.items()
        }
        inferred = [run.answer for run in results["`infer`"]]
        for name, (different, alike) in results.items():
            row = {
                "Ground rules": f"{ground_rules(inferred[0]):,} and {ground_rules(inferred[1]):,}",
                "Command": name,
                "All different, s": different.time(),
                "All alike, s": alike.time(),
                "Times slower": ratio(different, alike),
                "Different, MB": different.memory(),
                "Alike, MB": alike.memory(),
            }
            if jobs[name] is infer_from_text:
                row["Energies differ by"] = within(different.answer["energy"] / inferred[0]["energy"] - 1, 1e-4)
            yield row
