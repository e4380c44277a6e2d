#!/bin/bash
# tuneblas prepare, with real builders. The calls are those whose programs are quickest to build.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh
unset TUNEBLAS_CACHE_LIMIT

builds_nothing() {
    TUNEBLAS_LOG=1 exits 0 tuneblas profile "$@"
    has err '^tuneblas: loaded from the cache'
    has err '^tuneblas: building .*PRECISION' 0
}

test_calls_of_a_recording_build_nothing_afterwards() {
    TUNEBLAS_LOG=1 TUNEBLAS_RECORD=calls.csv TUNEBLAS_CACHE_LIMIT=0 exits 0 tuneblas profile dot -n 100
    has err 'tuneblas prepare --shapes' 1
    TUNEBLAS_RECORD=calls.csv TUNEBLAS_CACHE_LIMIT=0 exits 0 tuneblas profile scal -n 100
    exits 0 tuneblas prepare --shapes calls.csv
    has err '^Preparing 2 programs'
    has out '^2 programs are ready in .*: 2 built, 0 there before'
    builds_nothing dot -n 100
    builds_nothing scal -n 100
    exits 0 tuneblas prepare --shapes calls.csv
    has out ': 0 built, 2 there before'
}

test_a_sequence_gets_the_programs_of_its_inner_calls() {
    local -x TUNEBLAS_DISABLE=direct,direct_cpu,dense_cpu,hopper,mma
    local layer=(conv_backward_data -c 4 -k 8 -h 8 -w 8)
    exits 0 tuneblas prepare "${layer[@]}" --list
    has out '^col2im '
    has out '^gemm '
    exits 0 tuneblas prepare "${layer[@]}"
    builds_nothing "${layer[@]}"
}

# PoCL's binary names each version of a kernel, and those for few work-items end in "smallgrid".
test_pocl_has_compiled_for_a_large_launch() {
    exits 0 tuneblas explain scal
    grep -qE '^config: +cpu' out || skip "the device is not a CPU"
    tuneblas devices | grep -q 'Portable Computing' || skip "there is no PoCL"
    export TUNEBLAS_DISABLE=cpu POCL_CACHE_DIR=$PWD/pocl
    exits 0 tuneblas prepare scal -n 4000000
    grep -aq -- '-goffs0/' cache/tuneblas/*.kernel
}

test_the_tuner_leaves_its_winner_in_the_cache() {
    exits 0 tuner_xaxpy -n 1000 --evaluations 1 --jobs 1
    builds_nothing axpy -n 1000
}

test_a_list_without_operations_is_of_gemms() {
    printf 'm;n;k;dtype\r\n64;8;32;fp16\r\n' >shapes.csv
    exits 0 tuneblas prepare --shapes shapes.csv --sweep n --list
    has out '^gemm fp16 m=64 n=1 k=32: '
    exits 0 tuneblas prepare dot --list
    has out '^nrm2 fp32 '
}

test_a_cache_that_cannot_keep_the_programs_is_an_error() {
    TUNEBLAS_DISABLE=cache exits 1 tuneblas prepare dot -n 100
    has err 'the cache is off'
    touch file
    TUNEBLAS_CACHE_DIR=$PWD/file exits 1 tuneblas prepare dot -n 100
    has err 'the cache cannot be written'
    TUNEBLAS_CACHE_LIMIT=100 exits 1 tuneblas prepare dot -n 100
    has err 'kept only 0 of 1 programs.*TUNEBLAS_CACHE_LIMIT'
}

test_a_call_whose_builds_all_hang_is_an_error() {
    POCL_KERNEL_CACHE=0 CUDA_CACHE_DISABLE=1 exits 1 tuneblas prepare rotg --timeout 1e-9
    has err 'failed for rotg fp32: it took too long'
    has err '^tuneblas prepare rotg: every config for rotg'
}

test_bad_command_lines_are_refused() {
    exits 2 tuneblas prepare -m 8
    has err 'needs an operation first'
    exits 2 tuneblas prepare gemm --sweep n
    has err '--sweep needs'
    exits 2 tuneblas prepare gemm --vary bias,m
    has err 'gemm has no option "m"'
    exits 2 tuneblas prepare gemm --jobs 0
    exits 1 tuneblas prepare gemm -m 8 --sweep tokens
    has err 'no shape has a size of that name'
    exits 1 tuneblas prepare --shapes absent.csv
    has err 'absent.csv'
}

run_cases
