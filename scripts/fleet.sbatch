#!/bin/bash
# Runs the suite on every node of the allocation, then looks for the slow, wrong and missing ones.
#
#   sbatch --nodes=64 --gpus-per-node=8 scripts/fleet.sbatch [FLAGS OF gpubench suite]
#
# GPUBENCH     the binary (default: gpubench on the PATH)
# FLEET_DIR    a new folder that every node can write to (default: fleet-JOBID)
# EXPECT_GPUS  the GPUs that each node must have (default 1); 0 on nodes that have none
# TOLERANCE    how much slower than its peers a device may be, in percent (default 5)
# NODE_TIME    the minutes after which a node is given up (default 10)
#
# The job ends with the exit code of gpubench fleet.
#
#SBATCH --job-name=gpubench-fleet
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=15
set -euo pipefail

binary=$(command -v "${GPUBENCH:-gpubench}") || {
  echo "${GPUBENCH:-gpubench} was not found; set GPUBENCH to the binary's path" >&2
  exit 2
}
folder=$(realpath -m "${FLEET_DIR:-fleet-$SLURM_JOB_ID}")
gpus=${EXPECT_GPUS:-1}
[[ $gpus == 0 ]] || set -- --device all "$@"

# An earlier job's file would stand in for a node that fails now.
mkdir -p "$folder"
mkdir "$folder/nodes" || {
  echo "give each job a new FLEET_DIR" >&2
  exit 2
}
scontrol show hostnames "$SLURM_JOB_NODELIST" >"$folder/hosts.txt"

on_each_node() { srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --wait=0 --no-kill --label "$@"; }

copy=${TMPDIR:-/tmp}/gpubench-$SLURM_JOB_ID
trap 'on_each_node --time=1 rm -f "$copy" || true' EXIT
sbcast --force "$binary" "$copy"

# Files and labels take Slurm's name for the node. That is the name to drain, and need not be the host name.
# shellcheck disable=SC2016 # each node expands these itself
on_each_node --time="${NODE_TIME:-10}" bash -c \
  'exec "$1" suite "${@:3}" --quiet --label "$SLURMD_NODENAME" --json "$2/$SLURMD_NODENAME.json"' \
  gpubench "$copy" "$folder/nodes" "$@" || echo "the suite failed on some nodes" >&2

fleet() {
  "$binary" fleet "$folder/nodes" --by-label --expect-hosts "$folder/hosts.txt" --expect-gpus "$gpus" \
    --tolerance "${TOLERANCE:-5}" "$@"
}
fleet --bad-hosts >"$folder/bad-hosts.txt" 2>/dev/null || true # the next call reports the same faults
fleet --json "$folder/fleet.json"
