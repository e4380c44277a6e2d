#!/bin/bash
# The DLLs and the commands under Wine, as a Windows user meets them. test/windows/run runs this.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh
tree=$PWD
wine=$tree/test/windows/wine
tuneblas=("$wine" "$BUILD/bin/tuneblas")
tune=("$wine" "$BUILD/test/tuning/faulty_tuner" -m 32 -n 32 -k 32 --strategy full --output r.json)
slow_ones="right:50 right:51 right:52 right:53 right:54 right:55 right:56 right:57 right:58 right:59"
stand_in=$BUILD/lib/tuneblas/clblast/bin/clblast.dll
# No single code page has all these letters.
letters='naïve Ж 日'

exports_of() {
    x86_64-w64-mingw32-objdump -p "$1" | sed -nE '/Ordinal\/Name Pointer/,/^$/s/^\s+\[ *[0-9]+\] +(.* )?(\S+)$/\2/p' | sort
}

needs_of() {
    x86_64-w64-mingw32-objdump -p "$@" | sed -n 's/.*DLL Name: //p' | sort -fu
}

journal_has() {
    (($(cat cache/tuneblas/journal-* 2>/dev/null | wc -l) >= $1))
}

test_the_dlls_export_their_interface_and_need_only_windows_and_opencl() {
    exports_of "$BUILD/bin/tuneblas.dll" >ours
    sed -n 's/^ *\(clblas_.*\)@@.*/\1/p' "$tree/packaging/symbols.txt" | sort | diff - ours
    exports_of "$stand_in" >ours
    grep -oE '\bCLBlast\w+' "$tree/packaging/symbols.txt" | sort -u | diff - <(grep ^CLBlast ours)
    has ours '^_ZN7clblast' "$(grep -c clblast:: "$tree/packaging/symbols.txt")"
    grep -vE '^(CLBlast|_ZN7clblast)' ours | diff /dev/null -
    needs_of "$BUILD"/bin/tuneblas.{dll,exe} "$stand_in" |
        grep -viE '^(kernel32|advapi32|shell32|msvcrt|opencl|api-ms-win-crt-.*)\.dll$' | diff /dev/null -
}

test_a_gemm_runs_through_the_dll() {
    exits 0 "$wine" "$BUILD/test/cross/small_gemm"
    has out "^0 of 63 elements are wrong"
}

# The client has nothing of ours beside it but clblast.dll.
test_a_clblast_program_runs_records_and_caches_in_the_users_folders() {
    mkdir "$letters"
    cp "$stand_in" "$BUILD/test/install/client/client.exe" "$letters"
    unset XDG_DATA_HOME XDG_CACHE_HOME WINEPATH TUNEBLAS_CACHE_LIMIT
    local cache=("$WINEPREFIX"/drive_c/users/*/AppData/Local)
    rm -rf "${cache[0]}/tuneblas"
    export TUNEBLAS_RECORD="Z:$PWD/$letters/calls.csv" TUNEBLAS_LOG=1
    exits 0 "$wine" "$letters/client"
    has out '^y = 12 24'
    has "$letters/calls.csv" '^axpy,' 1
    exits 0 "${tuneblas[@]}" cache
    has out 'C:\\users\\.*\\AppData\\Local\\tuneblas\\cache'
    compgen -G "${cache[0]}/tuneblas/cache/*" >/dev/null
    exits 0 "$wine" "$letters/client"
    has err 'from the cache'
}

test_a_crash_costs_one_candidate() {
    CANDIDATES="crashes right:50 right" exits 0 "${tune[@]}"
    has out "3 trials, 1 failed"
    has r.json '"reason": "crashed: .* while running' 1
    has data/tuneblas/*.json '"FAULT": 0'
}

test_paths_may_have_drives_spaces_any_letters_and_wildcards() {
    mkdir "$letters"
    cp "$tree"/test/release/28f6c1b/results/{gemm,im2col}.json "$letters"
    exits 0 "${tuneblas[@]}" report "Z:${PWD//\//\\}\\$letters\\*.json" --output "$letters\\$letters.html"
    has out "^Wrote $letters\\\\$letters.html: [0-9]+ shapes$"
    has "$letters/$letters.html" im2col
    has "$letters/$letters.html" $'\r' 0
    exits 2 "${tuneblas[@]}" report "$letters/gemm.json" --output "$letters\\GEMM.JSON"
    has err "would overwrite the input"
    exits 1 "${tuneblas[@]}" report "$letters/none.json"
    has err "$letters/none.json: cannot open: File not found"
}

test_result_paths_are_parted_by_semicolons() {
    echo '{' | tee a.json >"$letters.json"
    TUNEBLAS_LOG=1 TUNEBLAS_RESULTS="Z:$PWD/a.json;Z:$PWD/$letters.json" exits 0 "${tuneblas[@]}" explain gemm
    has err "Z:$PWD/a.json"
    has err "Z:$PWD/$letters.json"
}

if [[ ${QUICK:-} ]]; then
    run_cases
    exit
fi

test_a_cache_that_others_may_write_to_is_not_used() {
    mkdir -m 777 shared
    TUNEBLAS_CACHE_LIMIT='' TUNEBLAS_CACHE_DIR=shared TUNEBLAS_LOG=1 exits 0 "$wine" "$BUILD/test/cross/small_gemm"
    has err 'shared: other users may write to it'
    [[ -z $(ls shared) ]]
}

test_a_hang_costs_one_candidate() {
    CANDIDATES="right:50 hangs right" exits 0 "${tune[@]}" --timeout 15
    has out "3 trials, 1 failed"
    has r.json '"reason": "timed out: .* while running' 1
}

# Wine turns SIGINT into Ctrl-C.
test_ctrl_c_writes_the_best_so_far_and_the_run_resumes() {
    export CANDIDATES=$slow_ones
    set -m
    "${tune[@]}" --runs 40 >out 2>err &
    local tuner=$! code=0
    soon journal_has 3
    kill -INT $tuner
    wait $tuner || code=$?
    ((code == 130))
    has r.json '"interrupted": true'
    exits 0 "${tune[@]}" --runs 40
    has err "resuming after"
    has out "10 trials, 0 failed"
    [[ -z $(compgen -G 'cache/tuneblas/journal-*') ]]
}

test_a_tuned_shape_is_then_used() {
    exits 0 "$wine" "$BUILD/bin/tuner_xgemm" -m 96 -n 80 -k 64 --evaluations 3
    exits 0 "${tuneblas[@]}" explain gemm -m 96 -n 80 -k 64
    has out 'data\\tuneblas\\.*\.json'
    exits 0 "${tuneblas[@]}" profile gemm -m 96 -n 80 -k 64
}

run_cases
