#!/bin/bash
# `tuneblas profile` and the tuners of im2col, permute and convolution, as a user runs them.
# shellcheck source=test/support/cases.sh
. test/support/cases.sh

layer=(-c 4 -h 8 -w 8 -pad_h 1 -pad_w 1)

test_profile_verifies_and_times_every_operation() {
    exits 0 tuneblas profile gemm -m 32 -n 20 -k 48 -layout row -trans_a 1 -beta 2 --runs 1
    has out '^result: +right \(640 of 640'
    has out '^time: .* GFLOPS'
    exits 0 tuneblas profile conv "${layer[@]}" -k 8 -n 2 --flip -wide 0 --runs 1
    has out '^result: +right \(1024 of 1024'
    exits 0 tuneblas profile col2im "${layer[@]}" -beta 0.5 --runs 1
    has out '^time: .* GB/s'
    exits 0 tuneblas profile im2col "${layer[@]}" --no-time --data integer
    has out '^result: +right'
    has out '^time:' 0
}

test_profile_prints_tensors_configs_and_json() {
    exits 0 tuneblas profile permute --sizes 3,2 --perm 1,0 --data integer --print --no-verify --no-time
    has out '^( +-?[0-3]){3}$' 2
    has out '^( +-?[0-3]){2}$' 3
    has out '^result:' 0
    exits 0 tuneblas profile permute --sizes 3,2 --pool --json --runs 1
    python3 -c 'import json; r = json.load(open("out")); assert len(r["pool"]) > 1 and all(c["right"] and c["ms"] > 0 for c in [r, *r["pool"]])'
}

# This alpha is infinite as a float, although its product with a small sum is not.
test_profile_exits_1_on_a_wrong_result() {
    exits 1 tuneblas profile gemm -m 8 -n 8 -k 8 -alpha 1e39
    has out '^result: +WRONG: element'
    has out '^time:' 0
}

test_mistakes_are_usage_errors() {
    exits 2 tuneblas profile pool
    has err 'unknown operation "pool"'
    exits 2 tuneblas profile im2col -h 2 -r 5
    has err 'r is 5, so the filter is larger than h'
    exits 2 tuneblas profile im2col -stride_w 0
    has err 'stride_w is 0'
    exits 2 tuneblas profile conv_backward_weights -residual 1
    has err 'only the forward pass'
    exits 2 tuneblas profile conv -pass weights -bias 1
    has err "the weights' gradient takes neither"
    exits 2 tuner_permute --sizes 4,5,6 --perm 1,0
    has err 'perm has 2 numbers, but the rank is 3'
    exits 2 tuner_permute --sizes 4,5 --perm 1,1
    has err 'each number from 0 to 1 once'
    exits 2 tuner_permute --sizes 4,-5
    has err 'not a list'
}

test_a_tuned_list_is_used() {
    printf 'Sizes;Perm\r\n"8, 3, 4, 16";3 1 2 0\r\n' >list.csv
    exits 0 tuner_permute --shapes list.csv --evaluations 1
    TUNEBLAS_RESULTS=tuneblas_permute_32.json exits 0 tuneblas explain permute --sizes 8x12x16 --perm 2,1,0
    has out "TUNEBLAS_RESULTS: exact shape"
    printf 'rank,perm,sizes\n2,1 0,\n' >list.csv
    exits 1 tuner_permute --shapes list.csv
    has err 'line 2: sizes is ""'
}

# Without these families, the data pass with channels first is a GEMM and a col2im on every device.
test_a_recorded_convolution_can_be_tuned() {
    local -x TUNEBLAS_DISABLE=direct,direct_cpu,dense_cpu,hopper,mma
    local call=(conv_backward_data "${layer[@]}" -k 8 -n 2)
    TUNEBLAS_RECORD=calls.csv exits 0 tuneblas profile "${call[@]}" -beta 2 --no-time
    has out '^result: +right \(512 of 512'
    TUNEBLAS_RECORD=calls.csv exits 0 tuneblas profile permute --sizes 8,12,16 --no-time
    has calls.csv '^(conv|col2im|gemm|permute),' 4
    exits 0 tuneblas explain "${call[@]}"
    has out '^config: +im2col_gemm CHUNK_MB='
    has out '^calls: +2, of which the largest is gemm fp32 m=64 n=36 k=8 batch=2'
    exits 0 tuner_col2im --shapes calls.csv --evaluations 1
    TUNEBLAS_RESULTS=tuneblas_col2im_32.json exits 0 tuneblas explain col2im "${layer[@]}" -n 2
    has out "TUNEBLAS_RESULTS: exact shape"
    echo 'im2col_gemm CHUNK_MB=1' >start.txt
    exits 0 tuner_conv --shapes calls.csv --start start.txt --evaluations 2
    TUNEBLAS_RESULTS=tuneblas_conv_32.json exits 0 tuneblas explain "${call[@]}"
    has out "^reason: +TUNEBLAS_RESULTS: exact shape, conv_backward_data"
}

run_cases
