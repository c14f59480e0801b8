#!/usr/bin/env bash
# Builds the libFuzzer programs, with AddressSanitizer and UndefinedBehaviorSanitizer. Needs clang++.
# usage: tests/fuzz/build.sh FOLDER
#        FOLDER/rules_fuzzer -max_total_time=600 FOLDER/corpus/rules
#        FOLDER/config_fuzzer -max_total_time=600 FOLDER/corpus/config
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:?usage: $0 FOLDER}/corpus"
cd "$1"
cp -R "$root"/tests/fuzz/seeds/* corpus
compiler=("${CXX:-clang++}" -std=c++20 -O1 -g1 -D_GLIBCXX_ASSERTIONS "-fsanitize=fuzzer,address,undefined"
  -fno-sanitize-recover=all)
read -ra abseil < <(pkg-config --libs absl_flat_hash_map absl_hash)

# compile NAME SOURCE...: the sources as one unit, NAME.o.
compile() {
  name=$1
  shift
  printf '#include "%s"\n' "$@" >"$name.cpp"
  "${compiler[@]}" -I "$root/include" -c "$name.cpp"
}

compile rules "$root"/src/base/error.cpp "$root"/src/base/suggest.cpp "$root"/src/rules/*.cpp
compile rules_fuzzer "$root"/tests/fuzz/rules_fuzzer.cpp
compile config_fuzzer "$root"/tests/fuzz/config_fuzzer.cpp "$root"/src/base/file.cpp "$root"/src/project/config/*.cpp
compile data "$root"/src/data/facts.cpp "$root"/src/data/symbols.cpp
"${compiler[@]}" rules.o rules_fuzzer.o -lfmt -o rules_fuzzer
"${compiler[@]}" rules.o data.o config_fuzzer.o -lfmt -lyaml-cpp -lz "${abseil[@]}" -o config_fuzzer
