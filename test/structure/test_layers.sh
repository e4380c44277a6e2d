#!/bin/bash
# The rules of docs/architecture.md that the compiler does not enforce.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh
tree=$PWD

# Each may include only itself and those after it. Nothing under src/ includes the first four.
layers="tuning bench database test api select results ops verify core runtime platform base"

os_headers='(sys|linux|mach|arpa|netinet)/.*|unistd|fcntl|dirent|ftw|glob|libgen|dlfcn|poll|sched|signal|spawn'
os_headers+='|termios|pwd|time|locale|windows|io|pthread|threads|strings|getopt|complex|tgmath|alloca|malloc|endian'
# The C library's other headers declare these.
os_calls='mk[sd]temp|realpath|popen|system|setenv|unsetenv|fdopen|fileno|pthread_\w+'
# Windows lacks these, or does not take UTF-8 in them.
not_on_windows='(secure_)?getenv|f(re)?open|json_(load|dump)_file|open_memstream|fmemopen|getline|v?asprintf|dprintf'
not_on_windows+='|strn?casecmp|strcasestr|strsep|strtok_r|strndup|strchrnul|stpcpy|mem(mem|rchr|pcpy)|qsort_r|reallocarray'
not_on_windows+='|aligned_alloc|alloca'
not_in_msvc='__attribute__|__builtin_|(__)?typeof(__)?\(|__int128|_Complex|_Float16|ssize_t|M_(PI|E|SQRT2|LN2)\b'

# These three print what breaks a rule in the tree that is the working folder.
# The offload library, bindings/cblas, is for Linux and stands on the public API, so it calls the system itself.
os_uses() {
    grep -rnE --include='*.c' --include='*.h' --include='*.cpp' --exclude-dir=platform --exclude-dir=cblas \
        "^# *include *<($os_headers)\.h>|^# *include \"platform/system\.h\"|\b($os_calls)\(|\"/(proc|sys|dev)/" "$@"
}

# src/base/ has the stand-ins, and may use the compiler's own behind an #ifdef. The drop-in reads one ASCII variable.
# test/cross/run compiles with -Wpedantic and -Wvla, which find the rest.
gnu_uses() {
    grep -rnE --include='*.c' --include='*.h' --include='*.cpp' --exclude-dir={base,platform,cblas} \
        "\b(($not_on_windows)\(|$not_in_msvc)|\[static " "$@" | grep -v 'getenv("TUNEBLAS_LOG")'
}

upward_includes() {
    grep -rnE '^# *include "' src --exclude-dir=include | awk -F'[/"]' -v layers="$layers" '
        BEGIN { for (i = split(layers, names, " "); i > 0; i--) rank[names[i]] = i }
        !($2 in rank) { print $0 ": not in a layer"; next }
        { split($0, quoted, "\""); split(quoted[2], path, "/") }
        $2 == "base" && quoted[2] ~ /^platform\/(mutex|environment)\.h$/ { next }
        path[1] == ".." || (path[1] in rank && rank[path[1]] < rank[$2]) { print }
        $2 != "platform" && quoted[2] ~ /^platform\/commands\// { print }'
}

test_only_the_platform_layer_knows_the_operating_system() {
    (cd "$tree" && os_uses src bindings tuning bench database) >out || true
    [[ ! -s out ]]
}

test_the_code_keeps_to_what_msvc_has() {
    (cd "$tree" && gnu_uses src bindings tuning database/generator) >out || true
    [[ ! -s out ]]
}

test_includes_point_down_the_layers() {
    (cd "$tree" && upward_includes) >out
    [[ ! -s out ]]
}

test_the_library_starts_no_thread_or_process() {
    command -v nm >/dev/null || skip "nm is not installed"
    nm -D -u "$BUILD/lib/libtuneblas.so" >out
    has out ' clCreateKernel'
    has out ' (v?fork|exec[lv]\w*|posix_spawnp?|system|popen|pthread_create|signal|sigaction)\b' 0
}

test_these_checks_see_a_breach() {
    mkdir -p src/{core,platform}
    printf '#include %s\n' '<unistd.h>' '"ops/gemm/gemm.h"' '"tuning/cli/cli.h"' '"base/text.h"' >src/core/a.c
    printf '#include %s\n' '<unistd.h>' '"runtime/run.h"' >src/platform/b.c
    os_uses src >out
    has out . 1
    upward_includes >out
    has out . 3
    printf '%s\n' 'ssize_t n = __builtin_ctz(x);' 'f = fopen(path, "r");' >src/core/c.c
    gnu_uses src >out
    has out . 2
}

run_cases
