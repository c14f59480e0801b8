# shellcheck shell=bash
# What the trials of the cluster scripts share. They take a folder of MNIST, need root, and work in a scratch folder.
checkout=$(realpath "$(dirname "$0")/../..")
mnist=$(realpath "${1:?give a folder of MNIST}")
export DEEPHINGE=$checkout/build/deephinge OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_mpi_yield_when_idle=1
scratch=$(mktemp -d)
cd "$scratch" || exit
"$DEEPHINGE" prepare mnist-addition --mnist "$mnist" --output data.h5 --train 3000 --test 100
job=("$checkout/datasets/mnist-addition/addition.yaml" --data data.h5 --batch 64)

# Fails unless the run in a folder has the parameters that one process learns with the same arguments.
expect_same_as_one_process() {
  "$DEEPHINGE" train "${job[@]}" --output alone --threads 1 2>/dev/null
  diff <(grep parameters_hash alone/summary.json) <(grep parameters_hash "$1/summary.json")
  echo "passed: the same parameters as one process"
}
