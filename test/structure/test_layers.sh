#!/bin/bash
# The rules of docs/architecture.md that the compiler does not enforce.
# shellcheck disable=SC2317 # run_cases calls the functions
source test/support/cases.sh
tree=$PWD

# Each may include only itself and those after it. Nothing under src/ includes the first four.
layers="tuning bench database test api select results ops verify core runtime platform base"

os_headers='(sys|linux|mach|arpa|netinet)/.*|unistd|fcntl|dirent|ftw|glob|libgen|dlfcn|poll|sched|signal|spawn'
os_headers+='|termios|pwd|time|locale|windows|io'
# The C library's other headers declare these.
os_calls='mk[sd]temp|realpath|popen|system|setenv|unsetenv|fdopen|fileno|pthread_create'

# These two print what breaks a rule in the tree that is the working folder.
# The offload library, bindings/cblas, is for Linux and stands on the public API, so it calls the system itself.
os_uses() {
    grep -rnE --include='*.c' --include='*.h' --include='*.cpp' --exclude-dir=platform --exclude-dir=cblas \
        "^# *include *<($os_headers)\.h>|^# *include \"platform/system\.h\"|\b($os_calls)\(|\"/(proc|sys|dev)/" "$@"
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
}

run_cases
