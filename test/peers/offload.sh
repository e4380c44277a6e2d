#!/bin/bash
# Netlib's testers of the BLAS, CBLAS and LAPACK, and numpy and SciPy, under the offload library. Sourced by test/peers/run.

for name in {blas,cblas}{1,2,3}; do
    add_test "$name" SDCZ libblas-test
    eval "run_$name() { run_blas_tester \"\$@\"; }"
done
add_test tiled SDCZ libblas-test
add_test lapack SDCZ liblapack-test
add_test numpy '' python3-venv

WHEELS_CLIENT=$PWD/test/peers/wheels_client.py

# offloaded LOG PROGRAM INPUT: runs it on the reference libraries beside it, with every call sent to the device.
offloaded() {
    local log=$1 program=$2 input=$3
    limited LD_PRELOAD=libtuneblas_cblas.so.0 TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_LOG=summary \
        LD_LIBRARY_PATH="$LD_LIBRARY_PATH:${program%/*}:${program%/*}/../blas" "$program" <"$input" >"$log" 2>summary
    echo $?
    cat summary ./*.out >>"$log" 2>/dev/null
}

# judge LOG STATUS PASSES EXPECTED SYMBOL...: the tester has found nothing, each of these symbols has reached the
# device, and the host has had only calls that leave nothing to compute, and copies with an increment of 0.
judge() {
    local log=$1 status=$2 passes=$3 expected=$4 verdict=ok symbol calls on_host
    shift 4
    grep -q 'the device failed: .*fp64' summary && { echo "skipped the device has no fp64"; return; }
    calls=$(awk '$3 == "x" && $5 == "device" { calls += $2 } END { print calls + 0 }' summary)
    on_host=$(grep ': host' summary | grep -cvE 'nothing to compute|a bad argument|copy_: .*a special case')
    ((status == 0 && passes == expected && on_host == 0 && $# > 0 && $(recorded_calls) > 0)) || verdict=FAIL
    grep -qE 'FAIL|FATAL|SUSPECT|NOT DETECTED|failed|\*\*\* ' "$log" && verdict=FAIL
    for symbol; do
        grep -qE " x $symbol: device" summary || { echo "$symbol never reached the device" >>"$log"; verdict=FAIL; }
    done
    echo "$verdict $passes passes of $expected, $calls calls on the device, exit $status"
}

run_blas_tester() {
    local level=${1: -1} letter=${2,} log=$3 name program input=/dev/null status names passes expected
    name=xblat$level$letter
    [[ $1 == c* ]] && name=x${letter}cblat$level
    program=$(command -v "$name") || { echo "skipped $name is not installed (libblas-test)"; return; }
    ((level > 1)) && input=${program%/*}/${letter}blat$level.in
    ((level > 1)) && [[ $1 == c* ]] && input=${program%/*}/${letter}in$level
    status=$(offloaded "$log" "$program" "$input")
    if ((level == 1)); then
        mapfile -t names < <(awk '/Test of subprogram/ { print tolower($NF) }' "$log")
        # This one test of CBLAS calls the Fortran routine.
        names=("${names[@]/cblas_cscal/cscal}")
        passes=$(grep -c -- '- PASS -' "$log") expected=${#names[@]}
    else
        # Each routine passes the error exits, and the computations in each layout.
        mapfile -t names < <(awk '$2 == "T" && /PUT F FOR NO TEST/ { print tolower($1) }' "$input")
        passes=$(grep -c 'PASSED THE' "$log") expected=$((${#names[@]} * 2))
        [[ $1 == c* ]] && expected=$((${#names[@]} * 3))
    fi
    judge "$log" "$status" "$passes" "$expected" "${names[@]/%/(_|_sub)?}"
}

# Level 3 again, with so little memory that the larger calls are split.
run_tiled() {
    local -A limits=([S]=1200 [D]=2400 [C]=2400 [Z]=4800)
    TUNEBLAS_OFFLOAD_MEMORY_LIMIT=${limits[$2]} run_blas_tester blas3 "$2" "$3"
}

# LU, Cholesky and QR, by blocks of 3, with their error exits.
run_lapack() {
    local letter=${2,} log=$3 program status rank_k=syrk
    program=$(command -v "xlintst$letter") || { echo "skipped xlintst$letter is not installed (liblapack-test)"; return; }
    cat >input <<END
A short input
2
1 10
2
2 10
1
2
1
3
0
1
50
30.0
T
F
T
${2}GE 11
${2}PO 9
${2}QR 8
END
    [[ $letter == [cz] ]] && rank_k=herk
    status=$(offloaded "$log" "$program" input)
    judge "$log" "$status" "$(grep -cE 'passed the (threshold|tests of the error exits)' "$log")" 6 \
        "$letter"{gemm,trsm,trmm,"$rank_k",gemv}_
}

# The wheels of numpy and SciPy, from before and after their symbols took a prefix.
run_numpy() {
    local log=$3 wheels folder status=0
    : >"$log"
    for wheels in 'numpy==1.26.4 scipy==1.11.4' 'numpy==2.2.6 scipy==1.15.3'; do
        folder=$BUILD/test/peers/${wheels%% *}
        # shellcheck disable=SC2086 # two packages
        [[ -d $folder/scipy ]] || { python3 -m venv venv && venv/bin/pip install -q --only-binary :all: -t "$folder" $wheels; } >>"$log" 2>&1 ||
            { echo "FAIL $wheels could not be fetched"; return; }
        limited LD_PRELOAD=libtuneblas_cblas.so.0 TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_LOG=summary PYTHONPATH="$folder" \
            python3 -B "$WHEELS_CLIENT" >>"$log" 2>>summary || status=$?
    done
    cat summary >>"$log"
    judge "$log" "$status" "$(grep -c '^right$' "$log")" 2 {,scipy_}{cblas_{dgemm,dsyrk,ddot,zdotu_sub}64_,dgemm_,zdotu_}
}
