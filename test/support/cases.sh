#!/bin/bash
# Sourced by shell tests. Each function test_* is a case, run in an empty folder with an empty
# store, and fails at its first failing command.
PATH=$BUILD/bin:$BUILD/test/tuning:$PATH

fail() {
    echo "$*"
    return 1
}

# exits CODE COMMAND...: its output is left in the files out and err.
exits() {
    local expected=$1 code=0
    shift
    "$@" >out 2>err || code=$?
    ((code == expected)) || fail "exit $code, not $expected: $*"
}

# has FILE PATTERN [LINES]
has() {
    local found
    found=$(grep -acE -- "$2" "$1") || true
    [[ $found == "${3:-$((found ? found : 1))}" ]] || fail "$1 has $found lines with: $2"
}

# soon COMMAND...: waits until it succeeds.
soon() {
    local i
    for ((i = 0; i < 3000; i++)); do
        "$@" && return
        sleep 0.02
    done
    fail "never came true: $*"
}

skip() {
    echo "$*" >skipped
    exit
}

run_cases() {
    local name folder status
    for name in $(compgen -A function "test_${CASE:-}"); do
        folder=$(mktemp -d)
        (
            set -e
            cd "$folder"
            export XDG_DATA_HOME=$folder/data XDG_CACHE_HOME=$folder/cache
            "$name"
        )
        status=$?
        if [[ -f $folder/skipped ]]; then
            echo "skipped ${name#test_}: $(<"$folder/skipped")"
        elif ((status == 0)); then
            echo "ok ${name#test_}"
        else
            tail -n 15 "$folder"/{out,err}
            echo "not ok ${name#test_}"
        fi
    done
}
