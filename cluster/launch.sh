#!/usr/bin/env bash
# Usage: cluster/launch.sh HOSTFILE COMMAND [ARGUMENT]...
# Runs a deephinge command with one rank on each host of an Open MPI hostfile, whose threads use all that host's cores.
#
#   DEEPHINGE       the program, at a path that every host has (default: build/deephinge of this checkout)
#   RANKS_PER_HOST  default 1; one for each socket suits large hosts
#   MPIRUN_OPTIONS  more options for mpirun, such as "--mca btl_tcp_if_include eth0"
set -euo pipefail

hostfile=${1:?usage: launch.sh HOSTFILE COMMAND [ARGUMENT]...}
shift
program=${DEEPHINGE:-$(realpath "$(dirname "$0")/../build/deephinge")}
read -ra options <<<"${MPIRUN_OPTIONS:-}"

# Unbound ranks share out their host's cores themselves.
exec mpirun --hostfile "$hostfile" --map-by "ppr:${RANKS_PER_HOST:-1}:node" --bind-to none --wdir "$PWD" \
  "${options[@]}" "$program" "$@"
