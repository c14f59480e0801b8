#!/usr/bin/env bash
# Usage: tools/lint.sh [CMAKE_OPTION]...
# Checks the format and style of all code. It needs clang-format-14, clang-tidy-16, shellcheck, ruff and mypy.
set -euo pipefail

cd "$(dirname "$0")/.."
git ls-files '*.cpp' '*.hpp' | xargs clang-format-14 --dry-run --Werror
git ls-files '*.sh' '*.sbatch' .ci/run | xargs shellcheck --external-sources
ruff check
ruff format --check
mypy

# Each module is checked as one unit, so that its libraries' headers are parsed once.
cmake -B build/lint -DCMAKE_UNITY_BUILD=ON -DDEEPHINGE_BENCH=ON "$@" >/dev/null
tidy=(clang-tidy-16 --quiet --config-file .clang-tidy --header-filter "^$PWD/(bench|datasets|examples|include|python|src|tests)/")
{
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/lint/compile_commands.json | grep -E "^$PWD/(build/lint|src)/"
  # These are built by other means, and borrow the flags of their neighbours.
  git ls-files 'examples/*.cpp' 'tests/fuzz/*.cpp'
} | xargs --max-procs "$(nproc)" --max-args 1 "${tidy[@]}" -p build/lint
