#!/usr/bin/env bash
# Usage: bench/run.sh --mnist DIR [--jester DIR] [--neupsl CONFIG] [--quick] [--only TABLE...]
# Installs the peers, builds, and measures deephinge beside each of them. It needs micromamba, for PyTorch's small CPU
# build. PEERS names the folder of an environment that has the peers already.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
peers=${PEERS:-$checkout/build/peers}
"$checkout/tools/install-packages.sh" default-jre-headless libbenchmark-dev
if [[ ! -d $peers ]]; then
  micromamba create --yes --quiet --prefix "$peers" --channel conda-forge python=3.11 pytorch-cpu pandas scipy pip
  "$peers/bin/pip" install --quiet clarabel highspy nanobind osqp problog pslpython pysdd
  "$peers/bin/pip" install --quiet --no-deps deepproblog LTNtorch
fi

build=$checkout/build/bench-all
cmake -S "$checkout" -B "$build" -DDEEPHINGE_BENCH=ON -DDEEPHINGE_PYTHON=ON -DDEEPHINGE_TESTS=OFF \
  -DPython_EXECUTABLE="$peers/bin/python" >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target deephinge deephinge_python bench_network bench_project_solve
PYTHONPATH=$build/python exec "$peers/bin/python" "$checkout/bench/tables.py" --build "$build" "$@"
