#!/bin/bash
# Tasks only read a kernel cache that was filled beforehand, for every kind of node.
#
#   SHAPEJIT_CACHE_DIR=kernels shapejit warmup --cpu x86-64-v2,x86-64-v3,x86-64-v4
#   chmod -R a-w kernels
#   sbatch warmed-cache.sbatch --data UCR --results results --resamples 30
#
#SBATCH --job-name=shapejit
#SBATCH --array=0-99
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=02:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

export SHAPEJIT_CACHE_DIR=${SHAPEJIT_CACHE_DIR:-$SLURM_SUBMIT_DIR/kernels}
if [[ ! -d $SHAPEJIT_CACHE_DIR ]]; then
  echo "$SHAPEJIT_CACHE_DIR does not exist: run shapejit warmup first" >&2
  exit 2
fi
exec shapejit experiment "$@"
