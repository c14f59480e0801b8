"""Runs the benchmarks, and puts each table between its two markers in docs/performance.md."""

import argparse
import importlib
import re
import sys
import tempfile
import time
import traceback
from functools import partial
from pathlib import Path

from goals import goals
from machine import describe_machine
from measure import FAILED, ROOT, Row, Setup, forked, markdown

PAGE = ROOT / "docs/performance.md"
MARKED = re.compile(r"<!-- ([\w-]+) -->\n(.*?)<!-- end -->", re.DOTALL)

# Each is a function of this folder that takes a Setup and yields rows.
TABLES = {
    "networks": "versus_pytorch.networks",
    "steps": "training_steps.steps",
    "accuracy": "time_to_accuracy.times",
    "neupsl": "versus_neupsl.steps",
    "psl": "versus_psl.large",
    "psl-small": "versus_psl.small",
    "solvers": "versus_solvers.solves",
    "commands": "commands.commands",
    "structures": "commands.structures",
    "python": "python_overhead.costs",
    "speed-up": "scaling.speed_ups",
    "size": "scaling.sizes",
    "projection": "scaling.projection",
}


def fill(name: str, setup: Setup) -> tuple[float, str]:
    """The seconds taken, and the table. One that fails keeps the rows that it had."""
    start = time.perf_counter()
    rows: list[Row] = []
    ending = ""
    try:
        module, function = TABLES[name].split(".")
        for row in getattr(importlib.import_module(module), function)(setup):
            print(f"{name}: {', '.join(str(value) for value in row.values() if value)}", file=sys.stderr, flush=True)
            rows.append(row)
    except Exception:
        traceback.print_exc()
        ending = f"\nThis benchmark {FAILED} before its end.\n"
    return time.perf_counter() - start, (markdown(rows) if rows else "Not measured.\n") + ending


def run_table(name: str, given: argparse.Namespace) -> str:
    """In a process of its own, so that its imports, settings and crashes touch no other table."""
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(given.build, given.mnist, given.jester, given.neupsl, given.quick, Path(scratch))
        try:
            run = forked(partial(fill, name, setup))
        except RuntimeError as error:
            return f"This benchmark {FAILED}: {error}.\n"
    print(f"{name} took {run.seconds:.0f} s", file=sys.stderr)
    return str(run.answer)


def main() -> int:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=path, required=True, help="CMake's build folder")
    parser.add_argument("--mnist", type=path, required=True, help="the folder of the four IDX files")
    parser.add_argument("--jester", type=path, help="the folder of the Jester project of psl-examples")
    parser.add_argument("--neupsl", type=path, help="NeuPSL's config for one-digit addition")
    parser.add_argument("--quick", action="store_true", help="use small sizes, and only print the tables")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES), metavar="TABLE")
    given = parser.parse_args()

    tables = {} if given.quick else dict(MARKED.findall(PAGE.read_text()))
    tables["machine"] = describe_machine(given.build)
    for name in given.only:
        tables[name] = run_table(name, given)
        tables["goals"] = markdown(goals(tables))
        print(f"\n{name}\n\n{tables[name]}", flush=True)
        if not given.quick:
            page = MARKED.sub(lambda old: f"<!-- {old[1]} -->\n{tables[old[1]]}<!-- end -->", PAGE.read_text())
            PAGE.write_text(page)
    print(f"goals{', at small sizes' * given.quick}\n\n{tables['goals']}\n{tables['machine']}")
    if failed := [name for name in given.only if FAILED in tables[name]]:
        print(f"{FAILED}: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
