#!/bin/bash
# Records what a program calls, tunes them, and runs the program again, on the tuned kernels.
#
#     ./record_and_tune.sh SECONDS PROGRAM [ARGUMENT...]
#
# It leaves calls.csv and tuned.json in this folder, and the winners in your store.
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 SECONDS PROGRAM [ARGUMENT...]" >&2
    exit 2
fi
budget=$1
shift

echo "== Recording"
TUNEBLAS_RECORD=calls.csv "$@"

echo "== Tuning"
tuneblas tune calls.csv --budget "$budget" --output tuned.json

echo "== Running again"
"$@"
