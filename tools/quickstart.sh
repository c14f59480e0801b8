#!/usr/bin/env bash
# Usage: tools/quickstart.sh [MNIST_FOLDER]
# Installs the packages, builds, gets MNIST, and trains MNIST addition on two ranks, into a new folder beside build/.
set -euo pipefail

mnist=${1:+$(realpath --canonicalize-existing "$1")}
cd "$(dirname "$0")/.."
tools/install-packages.sh
cmake -B build
cmake --build build --parallel "$(nproc)" --target deephinge
[[ -n $mnist ]] || mnist=$(tools/get-mnist.sh build/mnist)

output=run
for ((number = 2; ; number++)); do
  [[ -e $output ]] || break
  output=run-$number
done
build/deephinge prepare mnist-addition --mnist "$mnist" --output mnist.h5
mpirun --allow-run-as-root --oversubscribe -n 2 \
  build/deephinge train datasets/mnist-addition/addition.yaml --data mnist.h5 --output "$output" --epochs 3
