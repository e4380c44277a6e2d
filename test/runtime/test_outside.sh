#!/bin/bash
# What is seen from outside a process: `tuneblas cache`, a host program's locale, and the spy's completeness.
unset TUNEBLAS_CACHE_LIMIT
tuneblas=$BUILD/bin/tuneblas
folder=$XDG_CACHE_HOME/tuneblas
entry=0123456789abcdef0123456789abcdef

check() {
    if "$1"; then echo "ok $1"; else echo "not ok $1"; fi
}

says() {
    local words=$1
    shift
    "$@" 2>&1 | grep -qF -- "$words"
}

an_absent_cache_is_shown_and_not_made() {
    says "folder:  $folder" "$tuneblas" cache && "$tuneblas" cache --clear >/dev/null && [[ ! -e $folder ]]
}

entries_are_counted_and_cleared_and_other_files_stay() {
    mkdir -m 700 "$folder" && echo 123 | tee "$folder"/{$entry,$entry-00ff,notes}.kernel >"$folder/a.txt" &&
        says 'entries: 2' "$tuneblas" cache && says 'bytes:   8 ' "$tuneblas" cache &&
        says 'removed: 2 entries' "$tuneblas" cache --clear && says 'entries: 0' "$tuneblas" cache &&
        [[ -e $folder/notes.kernel && -e $folder/a.txt && ! -e $folder/$entry.kernel ]]
}

it_says_why_a_cache_is_not_used() {
    says 'state:   off' env TUNEBLAS_DISABLE=cache "$tuneblas" cache && chmod 777 "$folder" &&
        says 'other users may write' "$tuneblas" cache
}

bad_input_is_refused() {
    "$tuneblas" cache --purge 2>/dev/null
    (($? == 2)) && says '"1G"' env TUNEBLAS_CACHE_LIMIT=1G "$tuneblas" cache &&
        ! TUNEBLAS_CACHE_DIR=$folder/a.txt "$tuneblas" cache --clear 2>/dev/null
}

opencl_symbols() {
    nm -D "$@" | grep -oE ' cl[A-Z]\w+' | sort -u
}

the_spy_sees_every_opencl_call() {
    ! comm -23 <(opencl_symbols -u "$BUILD/lib/libtuneblas.so") \
        <(opencl_symbols --defined-only "$BUILD/test/runtime/test_cache") | grep .
}

check an_absent_cache_is_shown_and_not_made
check entries_are_counted_and_cleared_and_other_files_stay
check it_says_why_a_cache_is_not_used
check bad_input_is_refused
if command -v nm >/dev/null; then
    check the_spy_sees_every_opencl_call
else
    echo "skipped the_spy_sees_every_opencl_call: nm is not installed"
fi
if localedef -i de_DE -f UTF-8 "$TMPDIR/de_DE.UTF-8" 2>/dev/null; then
    LOCPATH=$TMPDIR "$BUILD/test/runtime/test_cache" locale
else
    echo "skipped the_locale_changes_nothing: localedef cannot make de_DE.UTF-8; install the package locales"
fi
