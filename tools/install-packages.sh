#!/usr/bin/env bash
# Installs those of the build's Debian or Ubuntu packages that are missing, and any others named as arguments.
set -euo pipefail

packages=(
  ca-certificates cmake curl g++ make python3
  libabsl-dev libcli11-dev libeigen3-dev libfmt-dev libgmock-dev libgtest-dev libhdf5-dev libhwy-dev
  libopenmpi-dev librandom123-dev libstb-dev libtbb-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev openmpi-bin
  tao-pegtl-dev zlib1g-dev
  "$@"
)
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
