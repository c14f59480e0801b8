"""Runs the fenced blocks of a Markdown page, in order, in a scratch folder.

The folder has build/deephinge (also on the PATH), copies of datasets/ and examples/, and in mnist/ a small stand-in for
MNIST. `cmake --install build` works there. The word after a block's fence says what is done with it:

    sh          Run by bash, stopping at the first failure. Each block is a new shell in the scratch folder.
    python      Run in one namespace for the page. From the first that imports a package that is absent, such as
                deephinge or torch, they are only compiled.
    yaml, json  A model file, or some sections of one, for `deephinge check`; data that it lists may be absent.
                JSON without "predicates" is only parsed.
    psl         Rules, for `deephinge check`, with predicates declared as the rules use them.
    cpp         Compiled, without linking.
    output      What the last sh or python block printed: each line but "..." must be in it, whatever its numbers.
    text        A drawing or a layout, which is not checked.

Markers may follow that word. Readers do not see them.

    file=NAME   Write the block to this file, and do not run it. It may then be in any language.
    from=PATH   The block is a part of this file of the repository, and is only compared with it.
    needs=WHAT  It needs a cluster, the network, minutes, root or the like, so only its syntax is checked.
    exit=N      The sh block ends with this exit code.
"""

import argparse
import contextlib
import importlib.util
import io
import json
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
MARKERS = {"file", "from", "needs", "exit"}
FENCED = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
ABSENT_DATA = re.compile(r"No such file or directory|has no features|nothing to train on")
ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


class BlockError(Exception):
    """A block does not do what the page says."""


@dataclass
class Block:
    line: int
    language: str
    markers: dict[str, str]
    text: str


def blocks_of(page: str) -> Iterator[Block]:
    for found in FENCED.finditer(page):
        language, *words = found[2].split() or [""]
        markers = {key: value for key, _, value in (word.partition("=") for word in words)}
        yield Block(page.count("\n", 0, found.start()) + 1, language, markers, textwrap.dedent(found[3]))


def write_digits(folder: Path) -> None:
    """MNIST's four files, in which each digit is a bright band over noise."""
    folder.mkdir()
    generator = random.Random(0)
    dim = bytes(value // 4 for value in range(256))
    for part, count in (("train", 1200), ("t10k", 600)):
        labels = bytes(image % 10 for image in range(count))
        images = bytearray(generator.randbytes(count * 784).translate(dim))
        for image, digit in enumerate(labels):
            start = image * 784 + (4 + 2 * digit) * 28
            images[start : start + 56] = b"\xff" * 56
        (folder / f"{part}-images-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, count, 28, 28) + images)
        (folder / f"{part}-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, count) + labels)


def furnish(scratch: Path, build: Path) -> None:
    (scratch / "build").mkdir()
    for name in ("deephinge", "cmake_install.cmake"):
        (scratch / "build" / name).symlink_to(build / name)
    for name in ("datasets", "examples"):
        shutil.copytree(REPOSITORY / name, scratch / name)
    write_digits(scratch / "mnist")
    os.environ.update(ONE_MACHINE, PATH=f"{scratch / 'build'}:{os.environ['PATH']}")


def run(command: list[str], given: str = "", code: int = 0) -> str:
    ended = subprocess.run(command, input=given, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if ended.returncode != code:
        raise BlockError(f"exit code {ended.returncode}, not {code}:\n{ended.stdout}")
    return ended.stdout


def check_model(name: str, text: str) -> None:
    Path(name).write_text(text, encoding="utf-8")
    Path("no-rules.psl").touch()
    try:
        run(["deephinge", "check", *(["no-rules.psl", "--data"] if name.endswith(".data") else []), name])
    except BlockError as error:
        if not ABSENT_DATA.search(str(error)):
            raise


def check_yaml(text: str, name: str) -> None:
    whole = re.search(r"^predicates:", text, re.MULTILINE)
    check_model(name, text if whole else text + "predicates: {}\n")


def check_rules(text: str) -> None:
    Path("block.psl").write_text(text, encoding="utf-8")
    atoms = re.findall(r"(?<![@\w])(\w+)\(([^()]*)\)", re.sub(r"(#|//).*", "", text))
    predicates = {name: {"arity": arguments.count(",") + 1} for name, arguments in atoms}
    check_model("block.json", json.dumps({"rules": "block.psl", "predicates": predicates}))


def check_syntax(block: Block) -> None:
    if block.language == "sh":
        run(["bash", "-n"], block.text)
    elif block.language == "python":
        compile(block.text, "block", "exec")
    elif block.language == "yaml":
        check_yaml(block.text, block.markers.get("file", "block.yaml"))
    elif block.language == "json" and '"predicates"' in block.text:
        check_model(block.markers.get("file", "block.json"), block.text)
    elif block.language == "json":
        json.loads(block.text)
    elif block.language == "psl":
        check_rules(block.text)
    elif block.language == "cpp":
        compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", f"-I{REPOSITORY / 'include'}"]
        run([*compiler, "-x", "c++", "-"], block.text)
    elif block.language not in ("text", "output") and "file" not in block.markers:
        raise BlockError(f"'{block.language}' is no language that {Path(__file__).name} knows")


def outline(text: str) -> str:
    """Without what differs between machines: folders of absolute paths, numbers and spacing."""
    text = re.sub(r"(?<![\w.])/\S*/", "", text)
    return " ".join(re.sub(r"-?\d[\d.]*(e[-+]?\d+)?", "0", text).split())


class Page:
    def __init__(self) -> None:
        self.namespace: dict[str, object] = {"__name__": "__main__"}
        self.absent: set[str] = set()  # Python packages.
        self.printed: str | None = None  # None after a block that was not run.

    def take(self, block: Block) -> None:
        if unknown := block.markers.keys() - MARKERS:
            raise BlockError(f"unknown markers: {sorted(unknown)}")
        if source := block.markers.get("from"):
            if block.text not in (REPOSITORY / source).read_text(encoding="utf-8"):
                raise BlockError(f"{source} does not have this text")
            return
        if name := block.markers.get("file"):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
        check_syntax(block)
        if name:
            Path(name).write_text(block.text, encoding="utf-8")
        elif block.language in ("sh", "python"):
            self.printed = None if "needs" in block.markers else self.execute(block)
        elif block.language == "output" and self.printed is not None:
            for line in block.text.splitlines():
                if line.strip() != "..." and outline(line) not in outline(self.printed):
                    raise BlockError(f"'{line}' is not in the output:\n{self.printed}")

    def execute(self, block: Block) -> str | None:
        if block.language == "sh":
            return run(["bash", "-euo", "pipefail", "-c", block.text], code=int(block.markers.get("exit", 0)))
        imported = re.findall(r"^(?:import|from) (\w+)", block.text, re.MULTILINE)
        self.absent |= {name for name in imported if importlib.util.find_spec(name) is None}
        if self.absent:
            return None
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(block.text, self.namespace)
        return printed.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build")
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    blocks = list(blocks_of(arguments.page.read_text(encoding="utf-8")))
    with tempfile.TemporaryDirectory(prefix="deephinge-") as scratch:
        furnish(Path(scratch), arguments.build.resolve())
        os.chdir(scratch)
        page = Page()
        for block in blocks:
            try:
                page.take(block)
            except Exception as error:
                sys.exit(f"{arguments.page}:{block.line}: {type(error).__name__}: {error}")
    print(f"{arguments.page}: {len(blocks)} blocks; absent Python packages: {', '.join(page.absent) or 'none'}")


if __name__ == "__main__":
    main()
