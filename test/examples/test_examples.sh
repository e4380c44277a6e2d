#!/bin/bash
# The examples, and the comparison that the manual gives to those who come from CLBlast.
source test/support/cases.sh
tree=$PWD

test_programs_check_their_results() {
    local source
    for source in "$tree"/examples/*.c; do
        exits 0 "$BUILD/examples/$(basename "$source" .c)"
        has out 'is correct'
    done
}

test_record_tune_and_run_again() {
    TUNEBLAS_DISABLE=builtin exits 0 "$tree/examples/record_and_tune.sh" 3 "$BUILD/examples/first_gemm"
    has calls.csv '^gemm,32,1024,1024,1024,.* 21$' 1
    has out 'is correct' 2
    local best
    best=$(sed -n 's/^Best: .*GFLOPS: //p' out)
    sed -n '/^== Running again/,$p' out >again
    has again "^config: $best\$" 1
}

# fp16, which spares CLBlast a long build on the devices where it refuses.
test_a_clblast_program_is_served_when_preloaded() {
    "$BUILD/bin/bench_clblast" --help >/dev/null 2>&1 || skip "CLBlast is not installed"
    printf 'm,n,k\n33,20,17\n' >shapes.csv
    TUNEBLAS_LOG=1 exits 0 "$tree/bench/drop_in/compare" --shapes shapes.csv --precision fp16
    has out '^fp16: 1 of 1 shapes verified with the drop-in'
    has err '^tuneblas: gemm fp16 m=33 n=20 k=17.*: chose' 1
}

run_cases
