#!/bin/bash
# All tasks share one kernel cache, which the first of them fill.
#
#   sbatch shared-cache.sbatch --data UCR --results results --resamples 30
#
#SBATCH --job-name=shapejit
#SBATCH --array=0-99
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=02:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

export SHAPEJIT_CACHE_DIR=${SHAPEJIT_CACHE_DIR:-$SLURM_SUBMIT_DIR/kernels}
exec shapejit experiment "$@"
