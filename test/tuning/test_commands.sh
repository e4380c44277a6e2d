#!/bin/bash
# The real tuner and the commands around it. All cases share one or two builds.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh

quick=(--evaluations 1 --jobs 1)

# Only a config that beats the library's choice is stored. This makes that choice a slow one, for every shape.
start_slow() {
    echo 'portable TILE_M=1 TILE_N=1 TILE_K=2' >slow.txt
    exits 0 tuner_xgemm "$@" --configs slow.txt --output slow.out
    mkdir -p data/tuneblas
    mv slow.out data/tuneblas/slow.json
}

write_shapes() {
    printf 'm,n,k\n64,64,64\n128,64,32\n96,128,64\n256,256,64\n64,96,512\n' >shapes.csv
}

has_own_winner() {
    exits 0 tuneblas explain gemm -m "$1" -n "$2" -k "$3"
    has out "^source: +user"
    has out "^reason: .*exact"
    has out "^file: .*slow.json" 0
}

refuses() {
    local code=$1 words=$2
    shift 2
    exits "$code" tuner_xgemm "$@"
    has err "$words"
    [[ ! -s out && ! -e data && ! -e tuneblas_xgemm_32.json ]]
}

test_quantised_calls_are_recorded_tuned_and_found() {
    local call=(-m 1 -n 64 -k 256 -layout row -trans_b 1 -b_type q4_0)
    TUNEBLAS_RECORD=calls.csv exits 0 tuneblas profile gemm "${call[@]}"
    start_slow --shapes calls.csv
    exits 0 tuneblas explain gemm "${call[@]}"
    has out "^source: +user"
    has out "a_type=q4_0"
    printf 'm,n,k,trans_a,a_type\n64,1,250,1,Q4_0\n' >shapes.csv
    exits 1 tuner_xgemm --shapes shapes.csv
    has err "k is 250, but must be a multiple of 32"
}

test_bad_flags_are_named() {
    refuses 2 "budget is 0" --budget 0
    refuses 2 "budget is -1" --budget -1
    refuses 2 "budget" --budget nan
    refuses 2 "evaluations is 0" --evaluations 0
    refuses 2 "divisor" -fraction 0.5
    refuses 2 "annealing" --strategy annealing
    refuses 2 "bugdet" --bugdet 5
    refuses 2 "m is 0" -m 0
    refuses 2 "precision" -precision 8
    refuses 2 "int8 and fp32" -a_type int8
    refuses 2 "a_type is \"q5_0\"" -a_type q5_0
    refuses 2 "overflows" -m 4000000000 -n 4000000000
    refuses 2 "counts from 0" --shard 2/2
    refuses 2 "mpirun or srun" --shard auto
    SLURM_PROCID=0 SLURM_NTASKS=4 refuses 2 "mpirun or srun" --shard auto # as in a batch script
    refuses 2 "not a number" -alpha 1,5
    refuses 1 "missing.csv" --shapes missing.csv
    refuses 1 'cannot write "nowhere/r.json"' --output nowhere/r.json
    refuses 1 "device" -device 99
    echo "portable TILE_M=7" >configs.txt
    refuses 1 "configs.txt, line 1: .*TILE_M" --configs configs.txt
}

explains() {
    local problem=$1
    shift
    exits 0 tuneblas explain "$@"
    has out "^problem: $problem$"
}

test_every_command_takes_the_same_names() {
    local flags=(-M 8 -n 4 -k=2 -batch_num 3 --transA T -dtype float32 -layout row)
    local problem="gemm fp32 m=4 n=8 k=2 batch=3 trans_b=1"
    explains "$problem" gemm "${flags[@]}"
    explains "im2col fp16 n=2 .*channels_last=1" im2col -batch_size 2 -layout NHWC -prec half
    exits 0 tuneblas profile gemm "${flags[@]}" --no-time
    has out "gemm fp32 m=8 n=4 k=2 batch=3 trans_a=1 row-major"
    exits 0 tuner_xgemm "${flags[@]}" "${quick[@]}"
    has err "^Tuning $problem on"
    printf 'm,batch_count,note\n8,3,x\n' >shapes.csv
    exits 0 tuner_xgemm "${flags[@]}" -m 5 --shapes shapes.csv "${quick[@]}"
    has err "^Tuning $problem on"
    has err '^note: shapes.csv: ignored columns: "note"$' 1
    exits 2 tuneblas explain gemm -batch_num
    has err "batch_num needs a value"
}

test_an_input_is_never_overwritten() {
    write_shapes
    ln -s shapes.csv link.csv
    mkdir results
    echo portable | tee configs.txt >results/r.json
    cat shapes.csv configs.txt results/r.json >before
    refuses 2 "overwrite the input shapes.csv" --shapes shapes.csv --output shapes.csv
    refuses 2 "overwrite the input" --shapes link.csv --output ./shapes.csv
    refuses 2 "overwrite the input" --configs configs.txt --output configs.txt
    refuses 2 "overwrite the input" --start configs.txt --output configs.txt
    exits 2 tuneblas report results --output results/r.json
    has err "overwrite the input"
    exits 2 tuneblas train results --favour shapes.csv --output shapes.csv
    has err "overwrite the input"
    cat shapes.csv configs.txt results/r.json | cmp - before

    exits 0 tuner_xgemm -m 64 -n 64 -k 64 "${quick[@]}" --output r.json
    exits 2 tuneblas train r.json --output r.json
    has err "overwrite the input"
}

# test_device.c has the rest, on simulated times.
test_tune_without_a_file_tunes_the_device() {
    exits 0 tuneblas tune --operation scal --precision fp32 --budget 8
    [[ $(head -n 1 out) =~ ^(Tuned|Nothing\ changed\ for)\  ]]
    has out "a copy's|compared with every peer"
    has out FAILED 0
    [[ -z $(compgen -G 'cache/tuneblas/journal-*') ]]
    exits 2 tuneblas tune --operation gemn
    has err '"gemn", not an operation'
    exits 2 tuneblas tune --precision 32,17
    exits 2 tuneblas tune -m 512
    has err "unknown flag -m"
    exits 2 tuneblas tune --shard 0/2
    has err "needs a recording"
}

test_the_command_that_a_message_suggests_runs() {
    local words suggested
    for words in explain "explain gemm" "explain nothing" profile "profile permute" "profile conv" replay; do
        # shellcheck disable=SC2086 # it is several words
        exits 2 tuneblas $words --no-such-flag
        suggested=$(sed -n 's/^Try "\(.*\)"\.$/\1/p' err)
        [[ $suggested == "tuneblas ${words% nothing} --help" ]]
        exits 0 bash -c "$suggested"
    done
}

test_an_overflow_that_is_right_passes_the_profile() {
    exits 0 tuneblas profile gemm -m 4 -n 4 -k 4 -alpha 1e5 -precision 16 --no-time --print
    has out "inf|null|nan"
}

test_a_problem_beyond_the_device_is_named() {
    exits 1 tuner_xgemm -m 1048576 -n 1048576 -k 64 "${quick[@]}"
    has err "m=1048576 .*needs [0-9]+ bytes"
}

test_winners_reach_the_library_for_each_size() {
    printf 'm,n,k\n64,64,64\n256,256,256\n' >shapes.csv
    start_slow --shapes shapes.csv
    exits 0 tuner_xgemm -m 64 -n 64 -k 64 --evaluations 2 --no-save
    has tuneblas_xgemm_32.json '"arg_m": "64"' 1
    [[ $(ls data/tuneblas) == slow.json ]]
    exits 0 tuner_xgemm -m 64 -n 64 -k 64 -alpha 2 -beta 0.5 -runs 2 -threads 1 --evaluations 2
    has out "^Best: [0-9.e-]+ ms, [0-9.]+ GFLOPS"
    exits 0 tuner_xgemm -m 256 -n 256 -k 256 --evaluations 2
    has_own_winner 64 64 64
    has_own_winner 256 256 256
}

test_a_default_that_was_not_searched_is_not_stored() {
    exits 0 tuner_xgemm -m 64 -n 64 -k 64 "${quick[@]}"
    has out "^Nothing was gained"
    has out "^Nothing was stored"
    [[ ! -e data ]]
    TUNEBLAS_RESULTS=tuneblas_xgemm_32.json exits 0 tuneblas explain gemm -m 80 -n 64 -k 64
    has out "^source: +user" 0
}

test_one_command_tunes_a_recording_of_several_operations() {
    export TUNEBLAS_RECORD=calls.csv
    exits 0 tuneblas profile gemm -m 64 -n 64 -k 64 --no-time
    exits 0 tuneblas profile axpy -n 1000 --no-time
    unset TUNEBLAS_RECORD
    start_slow -m 64 -n 64 -k 64
    exits 0 tuneblas tune calls.csv --evaluations 2
    [[ $(head -n 1 out) == "The calls are "* ]]
    has out "^axpy fp32 n=1000 .* GB/s"
    has err '^progress: [0-9.]+/[0-9]+ s, searching, [0-9]+ trials, [0-9]+ builds'
    has tuneblas_calls.json '"kernel_family": "(xgemm|xaxpy)"' 2
    has_own_winner 64 64 64
    exits 2 tuneblas tune calls.csv --output calls.csv
    has err "overwrite the input"
}

test_odd_shapes_and_options_are_tuned_like_any_other() {
    cat >shapes.csv <<'END'
precision,m,n,k,trans_a,trans_b,batch,bias,activation
32,10,500,64
32,3,2,0
fp16,33,31,17,T,N,3,1,2
3232,9,20,70000,C,T
END
    exits 0 tuner_xgemm --shapes shapes.csv --evaluations 1
    has out "4 trials, 0 failed"
    has tuneblas_xgemm_mixed.json '"best_kernel"' 4
}

shards_cover_the_list() {
    cat ./*.shard-*.json >all
    has all '"best_kernel"' 5
    while IFS=, read -r m n k; do
        TUNEBLAS_RESULTS=$PWD has_own_winner "$m" "$n" "$k"
    done < <(tail -n +2 shapes.csv)
}

test_shards_split_the_shapes() {
    write_shapes
    exits 0 tuner_xgemm --shapes shapes.csv --shard 0/2 "${quick[@]}" --no-save
    SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=1 \
        exits 0 tuner_xgemm --shapes shapes.csv --shard auto "${quick[@]}" --no-save
    has err "^Shard 1/2 has 2 of the 5 shapes"
    shards_cover_the_list
    exits 0 tuner_xgemm --shapes shapes.csv --shard 7/8
    has out "no shape to tune"
}

test_mpirun_gives_each_rank_its_shard() {
    [[ $(mpirun --version 2>&1) == *"Open MPI"* ]] || skip "Open MPI is not installed (openmpi-bin)"
    write_shapes
    start_slow -m 64 -n 96 -k 512
    exits 0 mpirun --allow-run-as-root --oversubscribe -n 2 \
        tuner_xgemm --shapes shapes.csv --shard auto --output r.json --evaluations 2 --jobs 1
    [[ -s r.shard-0-of-2.json && -s r.shard-1-of-2.json ]]
    has_own_winner 64 96 512
    rm -r data
    shards_cover_the_list
}

test_replay_finds_the_optimum_of_a_whole_space() {
    printf 'x,y,time_ms,status\n1,1,4,ok\n1,2,2,ok\n2,1,0.1,runtime\n4,2,8,ok\n' >space.csv
    exits 0 tuneblas replay space.csv --strategy full
    has out "4 of 4 points, best 2 ms.* 1.0000$"
    printf 'x,time_ms\n1,fast\n' >space.csv
    exits 1 tuneblas replay space.csv
    has err "space.csv: line 2"
    seq 200 | awk 'BEGIN { print "x,y,time_ms,power" } { print $1 "," $1 % 2 "," 1 + ($1 - 150) ^ 2 ",9" }' >space.csv
    exits 0 tuneblas replay space.csv --evaluations 60
    has out "60 of 200 points, best 1 ms"
    has err 'ignored columns: "power"'
}

run_cases
