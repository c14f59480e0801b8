"""Runs the benchmarks, and puts each table between its two markers in docs/performance.md."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from measure import ROOT

PAGE = ROOT / "docs/performance.md"


def commands(given: argparse.Namespace) -> dict[str, list[object]]:
    """For each table, a script of this folder and its arguments."""

    def by_mode(quick: list[object], full: list[object]) -> list[object]:
        return quick if given.quick else full

    mnist: list[object] = ["--mnist", given.mnist]
    effort = [*mnist, *by_mode(["--effort", 0.3], [])]
    families: list[object] = ["--families", "classification", "classification-linear", "links"]
    jester: list[object] = ["jester", "--jester", given.jester] if given.jester else []
    tables: dict[str, list[object]] = {
        "pytorch": ["versus_pytorch.py", *effort],
        "accuracy": ["time_to_accuracy.py", *mnist, "--limit", *by_mode([8], [15])],
        "python": ["python_overhead.py", *effort],
        "psl": ["versus_psl.py", *families, "tiny", *by_mode(["--rows", 50_000], ["skewed", "many-rules", *jester])],
        "growth": ["versus_psl.py", "--alone", *families[:2], "--repeats", 3, "--rows", 1_000_000],
        "solvers": ["versus_solvers.py", *families, *by_mode(["--rows", 3000, "--limit", 3], [*jester, "--limit", 5])],
        "speed-up": ["scaling.py", "speed", *mnist, *by_mode(["--repeats", 1], [])],
        "size": ["scaling.py", "size", *mnist, *by_mode(["--sizes", 10_000, 100_000, "--most-ranks", 2], [])],
        "projection": ["scaling.py", "projection", *mnist],
    }
    tables["growth"] += by_mode([], [10_000_000])
    if given.neupsl:
        tables["neupsl"] = ["versus_neupsl.py", given.neupsl, *mnist]
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="CMake's build folder")
    parser.add_argument("--mnist", type=Path, required=True, help="the folder of the four IDX files")
    parser.add_argument("--jester", type=Path, help="the folder of the Jester project of psl-examples")
    parser.add_argument("--neupsl", type=Path, help="NeuPSL's config for one-digit addition")
    parser.add_argument("--quick", action="store_true", help="use small sizes, and only print the tables")
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    given = parser.parse_args()
    tables = commands(given)
    if unknown := set(given.only or []) - set(tables):
        parser.error(f"no table {', '.join(unknown)}; there are {', '.join(tables)}")
    for name in given.only or tables:
        script, *arguments = map(str, tables[name])
        words = [sys.executable, str(ROOT / "bench" / script), *arguments, "--build", str(given.build)]
        table = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
        print(f"{name}\n\n{table}\n", flush=True)
        if not given.quick:
            before, _, after = re.split(rf"(?s)(?<=<!-- {name} -->)(.*?)(?=<!-- end -->)", PAGE.read_text())
            PAGE.write_text(f"{before}\n{table}\n{after}")


if __name__ == "__main__":
    main()
