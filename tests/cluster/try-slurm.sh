#!/usr/bin/env bash
# Usage, as root, with Debian's slurm-wlm and munge installed: tests/cluster/try-slurm.sh MNIST_FOLDER
# Runs cluster/train.sbatch on a private Slurm of one node, in a network namespace with only a loopback. The job gets
# the warning of a time limit and requeues itself; then Slurm requeues it, as at a pre-emption; then it finishes.
set -euo pipefail
if [[ -z ${INSIDE_NAMESPACE:-} ]]; then
  INSIDE_NAMESPACE=1 exec unshare --net --uts "$0" "$@"
fi
ip link set lo up
# Slurm resolves names only on a machine that has some address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost
# shellcheck source=tests/cluster/trial.sh
source "$(dirname "$0")/trial.sh"
job+=(--epochs 30)

chmod 755 "$scratch"
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket,cred_expire=5
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
END
echo CgroupPlugin=cgroup/v1 >cgroup.conf
trap 'kill $(jobs -p); wait; tail -n 40 slurm-*.out; rm -rf "$scratch"' EXIT
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$scratch/munge.socket" --pid-file munge.pid \
  --seed-file munge.seed 2>munge.log &
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D 2>slurmctld.log &
slurmd -D 2>slurmd.log &

# Waits for a command to succeed, for up to three minutes.
await() {
  for _ in {1..900}; do
    "$@" && return
    sleep 0.2
  done
  echo "timed out: $*" >&2
  tail slurmctld.log slurmd.log >&2
  return 1
}
said() { (($(grep --count "$1" "slurm-$id.out" 2>/dev/null || true) >= $2)); } 2>/dev/null
idle() { [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; }

await idle
id=$(sbatch --parsable --ntasks-per-node 2 --time 30 "$checkout/cluster/train.sbatch" "${job[@]}" --output run)
await said "^training" 1
scancel --signal USR1 "$id"
await said "resuming after" 1
scontrol requeue "$id"
await said "resuming after" 2
await test -f run/summary.json
said "with a checkpoint" 2
expect_same_as_one_process run
