#!/usr/bin/env bash
# Usage: tools/test.sh [CMAKE_OPTION]...
# Installs the packages, builds everything, and runs all tests. BUILD names another build folder.
set -euo pipefail

cd "$(dirname "$0")/.."
build=${BUILD:-build}
tools/install-packages.sh
cmake -B "$build" "$@"
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure
