#!/bin/bash
# The database's commands from end to end, on results that the tuners measure here and now.
root=$PWD
PATH=$BUILD/bin:$BUILD/database:$PATH
cd "$TMPDIR" || exit 1

# check NAME runs the function of that name, which stops at its first failing command.
check() {
    (
        set -ex
        "$1"
    ) >"$1.log" 2>&1
    case $? in
    0) echo "ok $1" ;;
    77) echo "skipped $1: $(cat why)" ;;
    *) tail -n 30 "$1.log" | sed 's/^/# /' && echo "not ok $1" ;;
    esac
}

skip() {
    echo "$1" >why
    exit 77
}

# says STATUS TEXT COMMAND...
says() {
    local status=0
    "${@:3}" >said 2>&1 || status=$?
    cat said
    [[ $status == "$1" && $(<said) == *"$2"* ]]
}

shape=(-m 200 -n 136 -k 72)
slow='portable TILE_M=1 TILE_N=1 TILE_K=2'
fast='portable TILE_M=32 TILE_N=32 TILE_K=8 ITEM_M=4 ITEM_N=4 VECTOR_M=4 VECTOR_N=4 VECTOR_LOAD=4 BUFFERS=1'

the_tuners_file_is_selected() {
    for name in slow fast; do
        echo "${!name}" >"$name.txt"
        tuner_xgemm "${shape[@]}" --configs "$name.txt" --output "$name.json"
    done
    TUNEBLAS_RESULTS=slow.json says 0 "config:  $slow" tuneblas explain gemm "${shape[@]}"
    grep -qx 'file:    slow.json' said
    TUNEBLAS_RESULTS=slow.json says 0 '1 shape in TUNEBLAS_RESULTS' tuneblas devices
}

a_conflict_is_timed_and_an_illegal_config_loses() {
    says 0 ' rounds, ' tuneblas merge slow.json fast.json --output both.json
    local winner=$fast
    grep -q 'the second wins' said || winner=$slow
    TUNEBLAS_RESULTS=both.json says 0 "config:  $winner" tuneblas explain gemm "${shape[@]}"
    sed 's/"ITEM_M": 4/"ITEM_M": 6/' fast.json >illegal.json
    says 0 'the second wins: the first is illegal' tuneblas merge illegal.json slow.json --output both.json
    TUNEBLAS_RESULTS=both.json says 0 "config:  $slow" tuneblas explain gemm "${shape[@]}"
}

an_absent_device_needs_a_preference() {
    for name in slow fast; do
        sed -E 's/"(device|device_board)": "/&Absent /' "$name.json" >"absent_$name.json"
    done
    says 1 'absent device' tuneblas merge absent_slow.json absent_fast.json --output absent.json
    test ! -e absent.json
    says 0 '1 preferred' tuneblas merge absent_slow.json absent_fast.json --output absent.json --prefer second
    grep -qF "\"best_parameters\": \"${fast#portable }" absent.json
    says 0 '2 entries' tuneblas merge absent.json slow.json --output absent.json
    says 2 'first or second' tuneblas merge slow.json fast.json --output absent.json --prefer best
}

the_same_files_give_the_same_tables() {
    sed -E 's|"(device\|device_board)": "|&*/ \\" \\\\ ??/ |' slow.json >hostile.json
    generate --results one --output one fast.json hostile.json "$root/test/database/format_1.json"
    generate --results two --output two "$root/test/database/format_1.json" hostile.json fast.json fast.json
    diff -r one two
    grep -qF "$fast" one/*-gemm.c
    grep -qF '"\052/ \042 \134 \077\077/' one/*-gemm.c
    generate --results one --output one --check
    rm two/test-gpu-*.json
    says 1 'run database/regenerate' generate --results two --output two --check
}

a_contribution_changes_no_other_file() {
    generate --results apart --output apart fast.json
    echo 'int mine;' >apart/mine.c
    cp -r apart alone
    generate --results apart --output apart "$root/test/database/format_1.json" "$root"/test/release/*/results/permute.json
    says 1 'Only in apart: test-gpu-' diff -r alone apart
    grep -q -- '-permute.c$' said
    if grep -v '^Only in apart' said; then false; fi
    cmake "-DTABLES=$(printf '%s;' apart/*.c | sed 's/;$//')" -DOUTPUT=list.c -P "$root/cmake/list_tables.cmake"
    [[ $(grep -c '^    &tb_builtin_' list.c) == 4 ]]

    find apart -name '*.json' -delete
    cp alone/*.json apart
    says 1 'run database/regenerate' generate --results apart --output apart --check
    says 0 'removed apart/test-gpu-' generate --results apart --output apart
    diff -r alone apart
}

with_trials() {
    sed "s/\"trials\": 1,/\"trials\": $2,/" "$1.json" >"$1_$2.json"
}

# fast.json is the newer of the two, and so displaces slow.json.
a_thin_search_displaces_a_thorough_one_only_by_force() {
    local into=(generate --results reviewed --output reviewed)
    with_trials slow 80
    with_trials fast 3
    with_trials fast 45
    "${into[@]}" slow_80.json
    cp -r reviewed thorough
    says 1 'give --force' "${into[@]}" fast_3.json
    grep -q '^displaces, with a thin search: gemm fp32 m=200 n=136 k=72 on ' said
    grep -q "^  old  .*json, 80 trials: $slow" said
    grep -q "^  new  fast_3.json, 3 trials: $fast" said
    says 0 'displaces: gemm fp32 m=200' "${into[@]}" --check fast_45.json
    diff -r thorough reviewed
    says 0 'displaces, with a thin search' "${into[@]}" --force fast_3.json
    grep -qF "$fast" reviewed/*-gemm.c
    says 0 'stays behind: gemm fp32 m=200' "${into[@]}" slow_80.json

    # The first release did not record the number of trials.
    sed '/"trials"/d' slow.json >first_release.json
    generate --results older --output older first_release.json
    says 1 'a search of unrecorded length' generate --results older --output older fast_3.json
}

an_unsearched_default_is_not_contributed() {
    tuner_xgemm "${shape[@]}" --evaluations 1 --output unsearched.json
    says 0 'left out 1 shape' generate --results none --output none unsearched.json
    [[ -z $(ls none) ]]

    # What is left out displaces nothing, and so is no reason to refuse the rest of its file.
    with_trials slow 80
    generate --results searched --output searched slow_80.json
    says 0 'left out 1 shape' generate --results searched --output searched --check unsearched.json
    [[ $(<said) != *displaces* ]]
}

a_bad_file_leaves_the_database_alone() {
    sed 's/"time": /"time": "soon", "then": /' slow.json >mistyped.json
    head -c 900 slow.json >cut.json
    cp -r one before
    says 1 'mistyped.json: results[0].time' generate --results one --output one slow.json mistyped.json
    says 1 'cut.json: line' generate --results one --output one cut.json
    diff -r before one
    mkdir store
    cp cut.json slow.json store
    TUNEBLAS_STORE=store says 0 "config:  $slow" tuneblas explain gemm "${shape[@]}"
    grep -q 'skipped store/cut.json' said
}

a_survey_becomes_a_model() {
    tuneblas shapes --count 30 --variants 1 --max-gflop 0.002 >train.csv
    tuneblas shapes --count 5 --variants 1 --max-gflop 0.002 --unseen train.csv >held_out.csv
    tuneblas candidates slow.json >pool.txt
    cat fast.txt >>pool.txt
    tuner_xgemm --shapes train.csv --configs pool.txt --output surveyed.json
    tuner_xgemm --shapes held_out.csv --configs pool.txt --output held_out.json
    says 0 'a pool of 1 from 2 configs' tuneblas pool surveyed.json --size 1
    TUNEBLAS_STORE=trained tuneblas train surveyed.json --trees 20 --output model.json
    says 0 '(5 shapes)' tuneblas evaluate held_out.json --model model.json
    says 1 'no model' tuneblas evaluate surveyed.json --model model.json
    TUNEBLAS_STORE=trained TUNEBLAS_DISABLE=builtin says 0 'the model predicts' tuneblas explain gemm "${shape[@]}"
    grep -q '^file:    trained/.*json$' said
    generate --results modelled --output modelled model.json
    tuneblas train held_out.json --trees 20 --no-save --output small_model.json
    says 1 'displaces, with a thin survey: the model for gemm fp32' generate --results modelled --output modelled small_model.json
}

# Its first stage writes a file after two trials. The later ones would take many minutes.
a_fresh_clblast_file_is_imported() {
    command -v clblast_tuner_xgemm || skip 'clblast_tuner_xgemm is not installed: package clblast-utils'
    local device_flags
    read -ra device_flags < <(tuneblas devices | sed -n 's/:.*(the default)$//p')
    exec 3< <(exec stdbuf -oL clblast_tuner_xgemm "${device_flags[@]}" -m 128 -n 128 -k 128 -fraction 250 -runs 1)
    grep -m 1 'Completed tuning' <&3
    kill $!
    local file=clblast_xgemm_1_32.json
    TUNEBLAS_RESULTS=$file TUNEBLAS_DISABLE=builtin says 0 'source:  imported' tuneblas explain gemm "${shape[@]}"
    sed -n 's/^config: *//p' said >imported.txt
    grep -q "^portable TILE_M=$(sed -n 's/.*best_parameters.* MWG=\([0-9]*\).*/\1/p' "$file") " imported.txt
    generate --results imported --output imported "$file"
    grep -q TB_PROVENANCE_IMPORTED imported/*-gemm.c
    TUNEBLAS_RESULTS=$file TUNEBLAS_DISABLE=builtin says 0 "$(<imported.txt)" \
        tuner_xgemm "${shape[@]}" --evaluations 1 --no-save --output started.json
}

check the_tuners_file_is_selected
check a_conflict_is_timed_and_an_illegal_config_loses
check an_absent_device_needs_a_preference
check the_same_files_give_the_same_tables
check a_contribution_changes_no_other_file
check a_thin_search_displaces_a_thorough_one_only_by_force
check an_unsearched_default_is_not_contributed
check a_bad_file_leaves_the_database_alone
check a_survey_becomes_a_model
check a_fresh_clblast_file_is_imported
