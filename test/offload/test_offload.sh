#!/bin/bash
# The offload library in a process. Netlib's testers, in test/peers, check each routine's results.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh
here=$BUILD/test/offload
export TUNEBLAS_OFFLOAD_LOG=summary TUNEBLAS_OFFLOAD_BLAS=libopenblas.so.0 OPENBLAS_NUM_THREADS=1

# on_device SCENARIO [EXIT_CODE], and the same on the mock.
on_device() {
    LD_LIBRARY_PATH=${first:-$here}:$here:$BUILD/lib exits "${2:-0}" "$here/client" "$1"
}

on_mock() {
    CLBLAST_PLATFORM='' CLBLAST_DEVICE='' first=$here/mock on_device "$@"
}

test_small_calls_do_not_load_opencl() {
    TUNEBLAS_OFFLOAD_LOG='' on_device small_products
    [[ ! -s err && ! -e cache ]]
}

test_none_sends_nothing() {
    TUNEBLAS_OFFLOAD=None on_device small_products
    has err '9 x cblas_dgemm: host \(offloading is off\)' 1
}

test_bad_settings_are_reported() {
    TUNEBLAS_OFFLOAD=al TUNEBLAS_OFFLOAD_LOG=1 TUNEBLAS_OFFLOAD_MEMORY_LIMIT=2G on_device small_products
    has err 'TUNEBLAS_OFFLOAD is "al", but must be auto, all or none' 1
    has err 'TUNEBLAS_OFFLOAD_LOG is "1", but must be none, summary or calls' 1
    has err 'TUNEBLAS_OFFLOAD_MEMORY_LIMIT is "2G"' 1
    TUNEBLAS_OFFLOAD_BLAS=libmissing.so on_mock one_product
    has err 'TUNEBLAS_OFFLOAD_BLAS is "libmissing.so", which cannot be loaded' 1
}

test_the_log_names_each_call() {
    TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_LOG=calls on_mock one_product
    has err 'offloading to a mock' 1
    has err '^tuneblas: cblas_dgemm m=9 n=8 k=7: device, [0-9]+ us$' 1
}

test_the_process_is_left_as_it_was() {
    for device in on_mock on_device; do
        TUNEBLAS_OFFLOAD=all $device state
        grep -q 'failed: .*fp64' err && skip "the device has no fp64"
        has err '2 x cblas_dgemm: device' 1
    done
}

test_the_math_option_permits_splitting() {
    export TUNEBLAS_OFFLOAD=all TUNEBLAS_LOG=1
    TUNEBLAS_MATH='split' on_device fp32_product
    has err '1 x cblas_sgemm: device' 1
    has err 'gemm fp32 m=768 n=768 k=768 split_fp32=1: chose' 1
    on_device fp32_product
    has err 'gemm fp32 m=768 n=768 k=768: chose' 1
}

test_directed_rounding_stays_on_the_host() {
    TUNEBLAS_OFFLOAD=all on_mock rounding
    has err 'host \(directed rounding\)' 1
}

test_threads_share_the_device() {
    TUNEBLAS_OFFLOAD=all on_mock threads
    has err '800 x cblas_dgemm: device' 1
}

test_the_program_may_exit_while_another_thread_compiles() {
    MOCK_COMPILES=1 TUNEBLAS_OFFLOAD=all on_mock exit_during_a_call
    has err 'offloading to a mock' 1
}

test_a_forked_child_uses_the_host() {
    TUNEBLAS_OFFLOAD=all on_mock forks
    has err ' 1 x cblas_dgemm: host \(a forked child\)' 1
    has err ' 2 x cblas_dgemm: device' 1
    has err ' x ' 2
}

test_the_driver_may_call_back() {
    MOCK_CALLS_BACK=1 TUNEBLAS_OFFLOAD=all on_mock one_product
    has err ' 2 x cblas_ddot: host \(inside another call\)' 1
    has err ' 1 x cblas_dgemm: device' 1
}

test_each_module_keeps_its_own_blas() {
    TUNEBLAS_OFFLOAD_LOG='' on_device modules
    has out '^10000000002 10000000004 10000000002 10000000004 1$'
}

test_without_a_device_the_host_computes() {
    OCL_ICD_VENDORS=/nonexistent OCL_ICD_FILENAMES='' TUNEBLAS_OFFLOAD=all on_device threads
    has err 'not offloading: there is no OpenCL platform' 1
    has err '800 x cblas_dgemm: host \(no device\)' 1
    CLBLAST_DEVICE=99 TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_LOG='' on_device one_product
    has err 'CLBLAST_DEVICE names no device' 1
}

test_a_call_that_outgrows_the_memory_limit_is_tiled() {
    TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_MEMORY_LIMIT=9000000 on_mock large_products
    has err '2 x cblas_dgemm: device' 1
    TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_MEMORY_LIMIT=1 on_mock one_product
    has err '1 x cblas_dgemm: host \(the device failed\)' 1
}

test_the_device_takes_over_when_it_pays_and_is_remembered() {
    export TUNEBLAS_OFFLOAD_BLAS=libslow_blas1.so
    unset TUNEBLAS_CACHE_LIMIT
    on_mock slow_products
    has out '^h{7,9}d+$'
    has err 'measured .* GFLOPS in dgemm' 1
    on_mock slow_products
    has out '^d+$'
    has err measured 0
    TUNEBLAS_DISABLE=cache on_mock slow_products
    has out '^h{7,9}d+$'
    printf damaged | dd of="$(echo cache/tuneblas/*-offload.kernel)" bs=1 seek=20 conv=notrunc status=none
    on_mock slow_products
    has out '^h{7,9}d+$'
    exits 0 tuneblas cache --clear
    has out 'removed: 1 entries'
}

test_a_cpu_device_is_not_used_unasked() {
    MOCK_IS_CPU=1 TUNEBLAS_OFFLOAD_BLAS=libslow_blas1.so on_mock slow_products
    has out '^h+$'
    has err 'not offloading: the device is the CPU itself' 1
}

test_bad_arguments_reach_xerbla() {
    for blas in none libopenblas.so.0; do
        TUNEBLAS_OFFLOAD_BLAS=$blas TUNEBLAS_OFFLOAD=all on_mock bad_arguments
        has out 'xerbla: (DGEMM .* (2|13)|DGEMV .* 8)$' 3
    done
}

test_without_another_blas_it_follows_the_reference() {
    TUNEBLAS_OFFLOAD_BLAS=none on_device corners
    has err 'x (cblas_|scipy_)?(idamax|daxpy).*: device' 4
}

test_a_search_that_meets_nan_gives_the_host_s_answer() {
    TUNEBLAS_OFFLOAD=none on_device nan_search
    mv out expected
    TUNEBLAS_OFFLOAD=all on_device nan_search
    cmp out expected
    has err 'host \(a special case\)' 1
}

test_with_neither_side_it_says_so() {
    ulimit -c 0
    TUNEBLAS_OFFLOAD_BLAS=none CLBLAST_PLATFORM=99 on_device one_product 134 2>/dev/null
    has err 'cannot compute cblas_dgemm: there is no other BLAS .* CLBLAST_PLATFORM names no platform' 1
}

run_cases
