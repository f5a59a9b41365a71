#!/usr/bin/env bash
# Runs one shard of a scenario as a task of a Slurm job array, numbered from 1:
#   sbatch --array=1-8 docs/sweep.sbatch SCENARIO FOLDER [--set KEY=VALUE ...]
# FOLDER must be on a disk that all tasks share. A task that is requeued, or submitted again with
# SHARDS set to the size of the first array, goes on where it stopped.
#SBATCH --job-name=quorumlab
#SBATCH --requeue
set -euo pipefail
scenario=$1 folder=$2
shift 2
export GOMAXPROCS=${SLURM_CPUS_PER_TASK:-1}
exec "${QUORUMLAB:-quorumlab}" run "$scenario" "$@" --resume \
  --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --out "$folder/shard-$SLURM_ARRAY_TASK_ID"
