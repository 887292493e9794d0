# shellcheck shell=bash source=/dev/null
source <("${BASH_SOURCE[0]%/*}/../../../bin/semcortex" completion)
