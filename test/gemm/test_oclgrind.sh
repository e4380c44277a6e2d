#!/bin/bash
# A small property test on Oclgrind, which reports races and bad accesses in its log but exits with 0.
if ! command -v oclgrind >/dev/null; then
    echo "skipped oclgrind: it is not installed"
    exit 0
fi
unset CLBLAST_PLATFORM CLBLAST_DEVICE
log=$TMPDIR/oclgrind.log output=$TMPDIR/output

TEST_LARGEST=${TEST_LARGEST:-36} TEST_DRAWS=${TEST_DRAWS:-4} \
    oclgrind --data-races --check-api --max-errors 5 --log "$log" "$BUILD/test/gemm/test_families" >"$output" 2>&1
status=$?

if ((status == 0)) && grep -q '^success: portable' "$output"; then
    echo "ok results_on_oclgrind"
else
    grep -v '^test:' "$output" | sed 's/^/# /'
    echo "not ok results_on_oclgrind"
fi
if [[ -f $log && ! -s $log ]]; then
    echo "ok no_race_or_bad_access"
else
    head -n 60 "$log"
    echo "not ok no_race_or_bad_access"
fi
