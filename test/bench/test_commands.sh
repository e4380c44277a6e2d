#!/bin/bash
# bench_race and its aliases, as a user runs them.
# shellcheck source=test/support/cases.sh
. test/support/cases.sh
tree=$PWD

small=(-m 24 -n 8 -k 40 --rounds 1)

needs_cpu() {
    bench_race gemm "${small[@]}" --peer openblas 2>&1 | grep -q 'not a CPU' && skip "OpenBLAS races only on a CPU"
    return 0
}

test_gemm_races_openblas_and_its_csv_can_be_plotted() {
    needs_cpu
    printf '%s\n' m,n,k,batch,set,cpu 24,8,40,1,one,1 24,8,40,3,many,1 48,8,40,1,one,0 >shapes.csv
    exits 0 bench_gemm --shapes shapes.csv --cpu --types fp32,c64 --peer openblas --rounds 1 --csv times.csv
    has out '^(fp32|c64) against openblas, (one|many) +1 shapes: geometric mean' 4
    has out '^(fp32|c64) against openblas, (all|under 1 GFLOP) +2 shapes' 4
    [[ $(head -n 1 times.csv) == "$(head -n 1 "$tree/bench/results/zen3.csv")" ]]
    has times.csv '^c64,24,8,40,0,0,3(,0)+,"many",.*,openblas,[0-9]' 1
    exits 0 "$tree/bench/plot.py" times.csv --peer openblas
    has out '24x8x40 NN x3'
    exits 0 bench_race gemm --shapes shapes.csv --batched --set many --beta 0.5 --peer openblas --rounds 2
    has out '^gemm fp32' 1
    has out 'against openblas, all +1 shapes'
    exits 1 bench_race gemm --shapes shapes.csv --only-batch 2
    has err 'no row passes the filters'
}

test_a_wrong_or_missing_peer_is_reported_and_the_rest_go_on() {
    needs_cpu
    LD_LIBRARY_PATH=$BUILD/test/bench/wrong exits 1 bench_race gemm "${small[@]}" --types fp32,c64 \
        --peer openblas,cublas
    has err '^FAILED: openblas, gemm fp32 m=24 n=8 k=40.*: element .* of c is NaN' 1
    has err '^FAILED: openblas, gemm c64 .*cblas_zgemm' 1
    has err "^FAILED: cublas does not race: the device is not on NVIDIA's driver"
    has out 'total of tuneblas, 1 shapes' 2
    has out 'against' 0
}

test_the_largest_input_can_be_rotated() {
    needs_cpu
    exits 0 bench_race gemm "${small[@]}" --rotate --peer openblas
    has out 'against openblas, all +1 shapes'
}

test_quantised_weights_race_our_own_fp16() {
    exits 0 bench_race gemm -m 24 -n 1 -k 64 -trans_a 1 -a_type q4_0 --rounds 1 --peer fp16,cublas
    has out 'against fp16, all +1 shapes'
    has err 'cublas does not race: it has none of these calls'
}

test_an_epilogue_races_the_plain_call() {
    exits 0 bench_race gemm "${small[@]}" -bias 1 -activation 1
    has out 'against .*, all' 1
    has out 'against plain, all'
}

test_a_recording_is_raced_whole_or_by_operation() {
    TUNEBLAS_RECORD=calls.csv exits 0 tuneblas profile permute --sizes 8,12,16 --no-time
    TUNEBLAS_RECORD=calls.csv exits 0 tuneblas profile gemm -m 24 -n 8 -k 40 --no-time
    exits 0 bench_movers permute --shapes calls.csv --rounds 1
    has out 'size1=8 size2=12 size3=16 order=321'
    has out 'against copy, all +1 shapes'
    exits 0 bench_race --shapes calls.csv --rounds 1 --peer copy --types fp32,fp64 --csv times.csv
    has out '^(permute|gemm) fp32' 2
    has out fp64 0
    has times.csv '^fp32,"permute fp32 .*,copy,[0-9]' 1
    printf '%s\n' operation,m,n,k gemm,24,8,40 gem,24,8,40 >typo.csv
    exits 1 bench_race --shapes typo.csv
    has err 'typo.csv, line 3: "gem" is not an operation'
}

test_im2col_and_conv_race_clblast() {
    bench_clblast --help >/dev/null 2>&1 || skip "CLBlast is not installed"
    printf '%s\n' n,c,h,w,k,r,s 2,4,8,8,8,3,3 2,4,8,8,8,1,1 1,4,8,8,8,3,3 >layers.csv
    exits 0 bench_movers im2col --shapes layers.csv --only-batch 2 --rounds 1
    has out 'against (clblast|copy), all +1 shapes' 2
    exits 0 bench_movers conv --shapes layers.csv --only-batch 1 --rounds 1
    has out 'against clblast, all +1 shapes'
}

test_prepare_fills_the_cache_in_several_processes() {
    printf '%s\n' m,n,k,precision 24,8,40,fp32 24,8,40,c64 >shapes.csv
    unset TUNEBLAS_CACHE_LIMIT
    exits 0 bench_race gemm --shapes shapes.csv --prepare --jobs 2
    has out . 0
    TUNEBLAS_LOG=1 exits 0 bench_race gemm --shapes shapes.csv --peer copy --rounds 1
    has err '^tuneblas: loaded from the cache: .*PRECISION=32 '
    has err '^tuneblas: loaded from the cache: .*PRECISION=6464 '
    has err '^tuneblas: building .*PRECISION' 0
}

test_overhead_is_measured_against_an_empty_kernel() {
    exits 0 bench_gemm --overhead --rounds 1
    has out '^gemm fp32 m=16 n=16 k=16: .* us a queued call, .* us an empty kernel'
}

test_bad_command_lines_are_refused() {
    exits 2 bench_race -m 8
    has err 'name the operation first'
    exits 2 bench_race gemm
    has err 'give --shapes'
    exits 2 bench_race gemm -m 8 --peer mkl
    has err 'the peers are'
    exits 2 bench_race gemm -m 8 --types fp32,fp3
    has err '--types'
    exits 2 bench_race gemm -m 8 --jobs 2
    has err 'needs --prepare'
}

run_cases
