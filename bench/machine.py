"""The hardware and the software that a run measures."""

import json
import os
import platform
import re
import subprocess
from datetime import date
from importlib.metadata import version
from pathlib import Path

from measure import launch, markdown

PEERS = ("torch", "pslpython", "clarabel", "osqp", "highspy", "deepproblog", "LTNtorch")
# Highway's names.
INSTRUCTION_SETS = {"AVX3": "AVX-512", "AVX2": "AVX2", "NEON": "NEON"}


def instruction_sets(build: Path) -> list[str]:
    """The vector instruction sets that the networks can use here, the fastest first."""
    options = ("--benchmark_filter=adam", "--benchmark_min_time=0.001", "--benchmark_format=json")
    context = json.loads(launch(build / "bench/bench_network", *options).answer)["context"]
    supported: list[str] = context["instruction_sets"].split()
    return [name for name in supported if name in INSTRUCTION_SETS] or supported[:1]


def describe_machine(build: Path) -> str:
    def first_line(*command: object) -> str:
        return subprocess.check_output([*map(str, command)], text=True).splitlines()[0]

    processor = dict(re.findall(r"(?m)^(.+?): +(.+)$", launch("env", "LC_ALL=C", "lscpu").answer))
    compiler = re.findall(r"CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text())[0]
    virtual = ", in a virtual machine" * ("Hypervisor vendor" in processor)
    family = f" (family {processor['CPU family']}, model {processor['Model']})" if "CPU family" in processor else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    facts = {
        "Processor": f"{len(os.sched_getaffinity(0))} cores of {processor['Model name']}{family}{virtual}",
        "Instruction sets": ", ".join(INSTRUCTION_SETS.get(name, name) for name in instruction_sets(build)),
        "Memory": f"{memory:.0f} GiB",
        "System": f"{platform.freedesktop_os_release()['PRETTY_NAME']}; {first_line(compiler, '--version')}",
        "Peers": ", ".join([*(f"{peer} {version(peer)}" for peer in PEERS), first_line("java", "--version")]),
    }
    return markdown({"Measured on": name, str(date.today()): fact} for name, fact in facts.items())
