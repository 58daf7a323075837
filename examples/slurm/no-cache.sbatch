#!/bin/bash
# Each task compiles its own kernels in memory, and writes nothing but results.
#
#   sbatch no-cache.sbatch --data UCR --results results --resamples 30
#
#SBATCH --job-name=shapejit
#SBATCH --array=0-99
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=02:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

export SHAPEJIT_DISABLE_CACHE=1
exec shapejit experiment "$@"
