#!/bin/bash
# Builds from nothing, which take a minute each. `make test-builds` runs these, and `make test` does not.
source test/install/installed.sh

test_from_a_fresh_clone() {
    needs make git help2man cmake pkg-config
    git clone -q "$tree" clone || skip "this is not a git checkout"
    local make=(make -C clone -j "$(nproc)" BUILD=build CFLAGS=-O0 DESTDIR="$PWD/a stage" PREFIX=/opt/tb)
    (hide_clblast && exits 0 "${make[@]}" install)
    has 'a stage/opt/tb/lib/pkgconfig/tuneblas.pc' '^prefix=/opt/tb$'
    mv clone hidden && mv 'a stage' moved
    if nm -gj --defined-only moved/opt/tb/lib/libtuneblas.a | grep -E '^tb_'; then
        fail "the static library shows its internals"
    fi
    use "$PWD/moved/opt/tb" "$PWD/moved/opt/tb/lib"
    mv hidden clone && mv moved 'a stage'
    exits 0 "${make[@]}" uninstall
    has_no_files 'a stage'
}

# The library alone, with no C++ compiler, Python, libcsv or OpenCL loader to link with.
test_inside_another_cmake_project() {
    needs cmake make
    CXX=/missing exits 0 cmake -S "$tree/test/install/parent" -B parent -DTUNEBLAS="$tree" -DCMAKE_INSTALL_PREFIX=installed \
        -DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON -DOpenCL_LIBRARY=
    if grep CSV_ parent/CMakeCache.txt; then fail "it looked for libcsv"; fi
    exits 0 cmake --build parent --parallel 2 --target install
    exits 0 parent/with_shared
    has out 'is correct'
    exits 0 parent/with_static
    has out 'is correct'
    [[ $(find installed -type f) == installed/bin/with_static ]] || fail "it installed: $(find installed -type f)"
}

run_cases
