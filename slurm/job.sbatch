#!/usr/bin/env bash
# Runs one command on a cluster. It stops cleanly before the time limit; submit it again to resume.
#   sbatch --ntasks 64 slurm/job.sbatch build/semcortex searchlight --config study.ini --out maps
#SBATCH --job-name=semcortex
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
exec srun --mpi=pmix "$@"
