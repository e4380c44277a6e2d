#!/bin/bash
# Sourced by the tests that use Oclgrind, which reports races and bad accesses in its log but exits with 0.
if ! command -v oclgrind >/dev/null; then
    echo "skipped oclgrind: it is not installed"
    exit 0
fi
unset CLBLAST_PLATFORM CLBLAST_DEVICE
# It also reports a kernel that reads a write-only buffer.
export TEST_WRITE_ONLY=1

simulate() {
    local name=$1 program=$2 options=${3:-} log=$TMPDIR/$1.log output=$TMPDIR/$1.output
    if oclgrind --data-races --check-api --max-errors 5 --max-wgsize 64 --log "$log" --build-options "$options" \
        "$BUILD/test/$program" >"$output" 2>&1 && grep -q '^success:' "$output" && [[ -f $log && ! -s $log ]]; then
        echo "ok $name"
    elif grep -qs '^Unsupported constant int size' "$log" "$output"; then
        echo "skipped $name: Oclgrind cannot run the 128-bit integers that its optimiser made"
    else
        cat "$log" "$output" | grep -v '^test:' | head -n 60 | sed 's/^/# /'
        echo "not ok $name"
    fi
}
