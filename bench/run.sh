#!/usr/bin/env bash
# Usage: bench/run.sh --mnist DIR [--jester DIR] [--neupsl CONFIG] [--quick] [--only TABLE...]
# Installs the peers, builds, and measures deephinge beside each of them. It needs micromamba, for PyTorch's small CPU
# build. PEERS names the folder of an environment that has the peers already, and BUILD another build folder.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
peers=$(realpath -m "${PEERS:-$checkout/build/peers}")
build=$(realpath -m "${BUILD:-$checkout/build/bench-all}")

"$checkout/tools/install-packages.sh" default-jre-headless libbenchmark-dev time
if [[ -z ${PEERS:-} && ! -e $peers/complete ]]; then
  micromamba create --yes --quiet --prefix "$peers" --override-channels --channel conda-forge \
    python=3.11 pytorch-cpu pandas safetensors scipy pip
  "$peers/bin/pip" install --quiet clarabel highspy nanobind osqp pillow problog 'pslpython==2.4.*' pysdd
  # Their requirements would bring a second PyTorch.
  "$peers/bin/pip" install --quiet --no-deps deepproblog LTNtorch
  touch "$peers/complete"
fi

cmake -S "$checkout" -B "$build" -DDEEPHINGE_BENCH=ON -DDEEPHINGE_PYTHON=ON -DPython_EXECUTABLE="$peers/bin/python" >&2
cmake --build "$build" --parallel "$(nproc)" \
  --target deephinge deephinge_python bench_library bench_network bench_project_solve >&2
PYTHONPATH=$build/python exec "$peers/bin/python" "$checkout/bench/tables.py" --build "$build" "$@"
