#!/usr/bin/env bash
# Usage, as root: tests/cluster/try-hosts.sh MNIST_FOLDER
# Runs cluster/launch.sh on three hosts that are network namespaces of this machine, talking TCP over a bridge. It stops
# the job with a signal, and resumes it on two of them.
set -euo pipefail
# shellcheck source=tests/cluster/trial.sh
source "$(dirname "$0")/trial.sh"
job+=(--epochs 8)

prefix=deephinge$$
clean_up() {
  for name in switch 1 2 3; do ip netns delete "$prefix-$name"; done
  rm -rf "$scratch"
}
trap clean_up EXIT
ip netns add "$prefix-switch"
ip -n "$prefix-switch" link add bridge up type bridge
for host in 1 2 3; do
  ip netns add "$prefix-$host"
  ip -n "$prefix-switch" link add "port$host" up master bridge type veth peer name eth0 netns "$prefix-$host"
  ip -n "$prefix-$host" address add "10.77.0.$host/24" dev eth0
  ip -n "$prefix-$host" link set eth0 up
  ip -n "$prefix-$host" link set lo up
  echo "10.77.0.$host" >>three-hosts
done
head -2 three-hosts >two-hosts

# Stands in for ssh.
cat >enter <<END
#!/bin/sh
host=\${1##*.}
shift
exec ip netns exec $prefix-\$host unshare --uts sh -c "hostname host\$host; \$*"
END
chmod +x enter
export MPIRUN_OPTIONS="--mca plm_rsh_agent $scratch/enter --mca pml ob1 --mca btl self,tcp"
launch=(ip netns exec "$prefix-1" "$checkout/cluster/launch.sh")

"${launch[@]}" three-hosts train "${job[@]}" --output run -D checkpoint.steps=50 &
until [[ -f run/checkpoint.h5 ]]; do kill -0 $! && sleep 0.1; done
kill -USR1 $!
wait $! || echo "stopped with code $?"
[[ ! -f run/summary.json ]]
"${launch[@]}" two-hosts train "${job[@]}" --output run --resume
expect_same_as_one_process run
