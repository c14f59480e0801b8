#!/usr/bin/env bash
# Usage: sbatch [SLURM_OPTION]... cluster/train.sbatch MODEL --data DATA --output RUN [ARGUMENT]...
# Trains until done, over any number of time limits and pre-emptions. Submit it again, with other nodes, to go on there.
#
#   DEEPHINGE  the program (default: build/deephinge under the folder of submission)
#SBATCH --job-name=deephinge
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=USR1@120
set -uo pipefail

# Slurm sends SIGUSR1 to the ranks before the time limit, and SIGTERM at a pre-emption or a cancellation.
srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-$((SLURM_CPUS_ON_NODE / ${SLURM_NTASKS_PER_NODE:-1}))}" \
  --kill-on-bad-exit "${DEEPHINGE:-build/deephinge}" train "$@" --resume
code=$?

# Slurm itself requeues a pre-empted job, and a cancelled one must stay cancelled.
if ((code == 128 + $(kill -l USR1))); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
