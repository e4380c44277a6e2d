#!/bin/bash
# Builds from nothing, which take a minute each. `make test-builds` runs these, and `make test` does not.
source test/install/installed.sh

test_from_a_fresh_clone() {
    needs make git help2man cmake pkg-config
    git clone -q "$tree" 'a clone' || skip "this is not a git checkout"
    local make=(make -C 'a clone' -j "$(nproc)" BUILD=build CFLAGS=-O0 DESTDIR="$PWD/a stage" PREFIX=/opt/tb)
    (hide_clblast && exits 0 "${make[@]}" install)
    has 'a stage/opt/tb/lib/pkgconfig/tuneblas.pc' '^prefix=/opt/tb$'
    mv 'a clone' hidden && mv 'a stage' moved
    if nm -gj --defined-only moved/opt/tb/lib/libtuneblas.a | grep -E '^tb_'; then
        fail "the static library shows its internals"
    fi
    use "$PWD/moved/opt/tb" "$PWD/moved/opt/tb/lib"
    mv hidden 'a clone' && mv moved 'a stage'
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

# Visual Studio and Xcode, like this generator, describe several kinds of build at once. Nothing is compiled.
test_with_a_multi_configuration_generator() {
    needs cmake ninja
    exits 0 cmake -S "$tree" -B 'a build' -G 'Ninja Multi-Config'
    has 'a build/lib/tuneblas/clblast/lib/cmake/CLBlast/CLBlastConfig.cmake' 'lib/libclblast.so.1"'
    exits 0 ninja -C 'a build' -f build-Release.ninja -t commands tuneblas_man
    has out 'make-man "[^"]*/a build/bin/Release"'
}

test_inside_a_project_with_its_own_loader_and_lto() {
    needs cmake ninja
    exits 0 cmake -S "$tree/test/install/parent" -B parent -G Ninja -DTUNEBLAS="$tree" \
        -DOWN_LOADER=ON -DOpenCL_LIBRARY= -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
    exits 0 ninja -C parent -t commands with_static
    has out 'lib/libtuneblas.a'
    if grep -q objcopy out; then fail "objects for link-time optimization go to objcopy"; fi
}

run_cases
