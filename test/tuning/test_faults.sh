#!/bin/bash
# The tuner against kernels that are wrong, crash or hang, and against what can happen to a run.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh

tune=(faulty_tuner -m 32 -n 32 -k 32 --strategy full --output r.json)
# Deep enough that an effort of 50 loses to an effort of 1 on the busiest machine.
tune_deep=(faulty_tuner -m 32 -n 32 -k 1024 --strategy full --output r.json)
slow_ones="right:50 right:51 right:52 right:53 right:54 right:55 right:56 right:57 right:58 right:59"

may_upset_the_device() {
    [[ ${TEST_GPU_FAULTS:-} ]] && return
    exits 0 "${tune[@]}" --no-save
    grep -q '"device_type": "CPU"' r.json || skip "it can freeze a GPU's display; set TEST_GPU_FAULTS=1"
    rm r.json
}

# Workers carry their parent's process ID as their last argument.
workers_are_gone() {
    ! grep -qsaP -- "--worker\\x00.*\\x00$1\\x00" /proc/[0-9]*/cmdline
}

journal_has() {
    (($(cat cache/tuneblas/journal-* 2>/dev/null | wc -l) >= $1))
}

# The result has the journal's own measurements, so their trials were not repeated.
resumes_from_journal() {
    local ms kept
    mapfile -t kept < <(grep -ah '}$' cache/tuneblas/journal-* | sed -E 's/.*"ms":([^,]*),.*/\1/')
    ((${#kept[@]} > 0 && ${#kept[@]} < 10))
    exits 0 "${tune[@]}" "$@"
    has err "resuming after ${#kept[@]} trials"
    has out "10 trials, 0 failed"
    for ms in "${kept[@]}"; do
        sed -nE 's/.*"(first_)?time": ([^,]*).*/\2/p' r.json |
            awk -v ms="$ms" '($1 - ms) ^ 2 < 1e-17 { found = 1 } END { exit !found }'
    done
    [[ -z $(compgen -G 'cache/tuneblas/journal-*') ]]
}

test_wrong_kernels_are_rejected() {
    CANDIDATES="right:50 nan nothing past-the-end skips-a-term reads-c right-once spoils-input right:51" \
        exits 0 "${tune[@]}"
    has out "9 trials, 7 failed"
    has out "Best: .* FAULT=0 "
    has r.json '"reason": "wrong result: ' 7
    has r.json "writes outside its output" 1
    has err "element \(16, 0, 0\) of c is NaN"
}

test_a_winner_must_be_right_on_edge_cases() {
    CANDIDATES="right:50 whole-tiles even-sizes ignores-ld ignores-beta" exits 0 "${tune_deep[@]}"
    has err "rejected on an edge case" 4
    has out "Best: .* FAULT=0 "
    cat data/tuneblas/*.json >stored
    has stored '"FAULT": 0'
    has stored '"FAULT": [1-9]' 0
}

test_a_wrong_incumbent_is_replaced() {
    CANDIDATES="skips-a-term right:50" exits 0 "${tune[@]}"
    has out "Best: .* FAULT=0 "
}

test_only_a_clear_win_replaces_the_incumbent() {
    CANDIDATES="right right:50 right:51 right:52" exits 0 "${tune_deep[@]}" --evaluations 3
    has out " 3 .* 1.00x .*\(kept\)"
    CANDIDATES="right:50 right" exits 0 "${tune_deep[@]}"
    has out "Best: .* EFFORT=1 "
}

test_a_crash_costs_one_candidate() {
    may_upset_the_device
    CANDIDATES="crashes right:50 right" exits 0 "${tune[@]}"
    has out "3 trials, 1 failed"
    has r.json '"reason": "(crashed: .* while running|launch failed)' 1
}

test_a_hang_costs_one_candidate() {
    may_upset_the_device
    CANDIDATES="right:50 hangs right" exits 0 "${tune[@]}" --timeout 4
    has out "3 trials, 1 failed"
    has r.json '"reason": "timed out: .* while running' 1
}

test_a_compiler_may_fail_crash_or_hang() {
    exits 0 "${tune[@]}" --no-save # fills the driver's cache, so that only the hang meets the deadline
    CANDIDATES="right build-fails build-crashes build-hangs" exits 0 "${tune[@]}" --timeout 4 --jobs 3
    has out "4 trials, 3 failed"
    has r.json '"reason": "build failed: .*this program does not compile' 1
    has r.json '"reason": "crashed: .* while building' 1
    has r.json '"reason": "timed out: .* while building' 1
}

test_a_poisoned_context_costs_nothing() {
    POISON=5 CANDIDATES=$slow_ones exits 0 "${tune[@]}"
    has out "10 trials, 0 failed"
}

test_no_survivor_leaves_old_results_alone() {
    echo old >r.json
    CANDIDATES=build-fails exits 1 "${tune[@]}"
    has err "this program does not compile"
    [[ $(<r.json) == old && ! -e data ]]
}

test_a_killed_run_resumes_and_leaves_no_worker() {
    export CANDIDATES=$slow_ones
    "${tune[@]}" --runs 40 >out 2>err &
    local tuner=$!
    soon journal_has 5
    kill -9 $tuner
    wait $tuner 2>/dev/null || true
    soon workers_are_gone $tuner
    resumes_from_journal --runs 40
}

test_a_hanging_worker_does_not_outlive_the_tuner() {
    CANDIDATES="build-hangs build-fails" "${tune[@]}" --jobs 2 >out 2>err &
    local tuner=$!
    soon journal_has 1
    workers_are_gone $tuner && fail "no worker to be seen"
    kill -9 $tuner
    wait $tuner 2>/dev/null || true
    soon workers_are_gone $tuner
}

test_an_interrupt_writes_the_best_so_far() {
    export CANDIDATES=$slow_ones
    "${tune[@]}" --runs 40 >out 2>err &
    local tuner=$! code=0
    soon journal_has 3
    kill -INT $tuner
    wait $tuner || code=$?
    ((code == 130))
    workers_are_gone $tuner
    has r.json '"interrupted": true'
    has out "^Best: "
    resumes_from_journal --runs 40
}

# Ctrl-C ends every command of a pipeline, and tee goes first.
test_an_interrupt_with_a_closed_pipe_still_writes_the_results() {
    export CANDIDATES=$slow_ones
    mkfifo pipe
    cat pipe >out &
    local reader=$! tuner code=0
    "${tune[@]}" --runs 40 >pipe 2>&1 &
    tuner=$!
    soon journal_has 3
    kill $reader
    wait $reader || true
    kill -INT $tuner
    wait $tuner || code=$?
    ((code == 130))
    has r.json '"interrupted": true'
}

test_the_device_lock_works_on_nfs_or_says_so() {
    export CANDIDATES=right TMPDIR=$PWD
    LOCKS=nfs exits 0 "${tune[@]}"
    [[ ! -e refused_lock ]]
    LOCKS=none exits 1 "${tune[@]}"
    has err "cannot lock: No locks available.*TMPDIR"
}

test_a_full_disk_loses_nothing() {
    export CANDIDATES=$slow_ones
    echo old >r.json
    (ulimit -S -f 1 && "${tune[@]}" || echo "exit $?") 2>&1 | cat >err
    has err "cannot write the journal"
    has err "exit 1"
    [[ $(<r.json) == old && -z $(compgen -G '*.tmp') ]]
    resumes_from_journal
}

test_two_tuners_take_turns_and_both_store() {
    export CANDIDATES="right:50 right right:51 build-fails" WITNESS=$PWD/witness
    touch witness
    "${tune_deep[@]}" >other 2>&1 &
    exits 0 "${tune_deep[@]}"
    wait $!
    has witness alone
    has witness overlap 0
    has r.json '"best_kernel": "faulty"' 1
    cat data/tuneblas/*.json >stored
    has stored '"best_parameters": "FAULT=0 ' 2
}

test_a_budget_cuts_a_hanging_build_short() {
    exits 0 "${tune[@]}" --no-save
    CANDIDATES="right build-hangs" exits 0 timeout 60 "${tune[@]}" --budget 2 --timeout 1000 --jobs 2
    has out "1 trials, 0 failed"
}

test_a_budget_is_not_spent_on_a_shape_that_it_cannot_tune() {
    printf 'm,n,k\n32,32,32\n100000,100000,100000\n' >shapes.csv
    exits 0 faulty_tuner --shapes shapes.csv --budget 10
    has out "m=100000 .* needs a larger budget"
    has out "1 trials, 0 failed"
}

test_a_shape_that_fails_keeps_its_share_in_the_table() {
    printf 'm,n,k,count\n32,32,32,1\n1048576,1048576,64,1\n' >shapes.csv
    exits 1 faulty_tuner --shapes shapes.csv --evaluations 1
    has out "m=1048576 .* 100.0% .* failed"
}

test_a_fraction_beyond_the_space_still_tries_something() {
    CANDIDATES="right:50 right" exits 0 faulty_tuner -m 32 -n 32 -k 32 -fraction 1000000
    has out "2 trials, 0 failed"
    has tuneblas_xgemm_32.json '"strategy": "random"'
}

test_the_budget_goes_where_the_time_is() {
    printf 'm,n,k,count\n32,32,32,1\n32,32,31,100000\n' >shapes.csv
    CANDIDATES=$slow_ones exits 0 faulty_tuner --shapes shapes.csv --strategy full --output r.json
    has out "20 trials, 0 failed, 1 builds"
    # The sections are in order of weight, and the first is finished before the second.
    awk '/"arg_k"/ { k = $2 } /^          "seconds"/ { when[k, ++n[k]] = $2 + 0 }
        END { exit !(when["\"31\",", 9] < when["\"32\",", 9]) }' r.json
}

test_a_survey_times_every_listed_config() {
    printf 'm,n,k\n32,32,32\n7,5,3\n' >shapes.csv
    printf '# a comment\r\nfaulty EFFORT=50\r\n\r\nfaulty FAULT=1\r\nfaulty\r\n' >configs.txt
    CANDIDATES="right right:50 nan" exits 0 faulty_tuner --shapes shapes.csv --configs configs.txt --output r.json
    has r.json '"time":' 4
    has r.json '"reason":' 2
    [[ ! -e data ]]
}

test_a_terminal_gets_a_bar_and_a_pipe_gets_lines() {
    command -v script >/dev/null || skip "script is not installed"
    export CANDIDATES=$slow_ones
    TERM=xterm exits 0 script -qec "${tune[*]} --runs 100 --jobs 14 --budget 100" /dev/null
    has out '\[#+\.*\] .* s left, best .* GFLOPS'
    has out '\[#+\] searching, 0 trials' 0
    exits 0 "${tune[@]}"
    has err "trial 1: .* GFLOPS"
    has err $'\r|\033' 0
}

run_cases
