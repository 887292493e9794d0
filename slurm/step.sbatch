#!/usr/bin/env bash
# The batch script of every job that `submit` makes: step.sbatch [MODULE...] -- PROGRAM [WORD...]
# It has no directives, as `submit` works those out, and it passes every word on untouched.
trap '' USR1 # Until the program listens for it.
modules=()
while [[ $1 != -- ]]; do
  modules+=("$1")
  shift
done
shift
if ((${#modules[@]})); then
  # shellcheck source=/dev/null
  command -v module >/dev/null || source /etc/profile
  module load "${modules[@]}" || exit
fi
exec "$@"
