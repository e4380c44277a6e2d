#!/bin/bash
# Small problems on Oclgrind, which reports races and bad accesses in its log but exits with 0.
if ! command -v oclgrind >/dev/null; then
    echo "skipped oclgrind: it is not installed"
    exit 0
fi
unset CLBLAST_PLATFORM CLBLAST_DEVICE

# Oclgrind cannot run the aliasing markers that its own compiler leaves when it inlines.
simulate() {
    local name=$1 program=$2 last_test=$3 log=$TMPDIR/$1.log output=$TMPDIR/$1.output
    if oclgrind --data-races --check-api --max-errors 5 --log "$log" --build-options -Dalways_inline=noinline \
        --max-wgsize 64 \
        "$BUILD/test/$program" >"$output" 2>&1 && grep -q "^success: $last_test" "$output" && [[ -f $log && ! -s $log ]]; then
        echo "ok $name"
    else
        cat "$log" "$output" | grep -v '^test:' | head -n 80 | sed 's/^/# /'
        echo "not ok $name"
    fi
}

TEST_LARGEST=${TEST_LARGEST:-24} TEST_DRAWS=${TEST_DRAWS:-4} simulate every_family gemm/test_families portable
TEST_NAME='*misaligned*' simulate misaligned_operands api/test_routines test_misaligned
