#!/bin/bash
# The ways in which a user builds on an installed TuneBLAS, for the tests in this folder.
source test/support/cases.sh
tree=$PWD
PATH=${PATH#"$BUILD/bin:"}
unset MAKEFLAGS MAKELEVEL MFLAGS

needs() {
    local tool
    for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
    cc -E -include jansson.h -include clblast_c.h -x c /dev/null &>/dev/null || skip "the build's headers are missing"
}

# use PREFIX LIBRARY_FOLDER: builds the installed examples in each way, tunes, and runs them.
use() {
    local prefix=$1 lib=$2 program flags
    cp -r "$prefix/share/doc/tuneblas/examples" .
    export PKG_CONFIG_PATH=$lib/pkgconfig
    read -ra flags < <(pkg-config --define-variable=prefix="$prefix" --cflags --libs tuneblas)
    exits 0 cc -O2 examples/first_gemm.c "${flags[@]}" -Wl,-rpath,"$lib" -o first_gemm
    exits 0 cmake -S examples -B cmake -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release
    exits 0 cmake --build cmake

    exits 0 "$prefix/bin/tuner_xgemm" -m 1024 -n 1024 -k 1024 --evaluations 2
    for program in ./first_gemm cmake/first_gemm; do
        exits 0 "$program"
        has out 'is correct'
        has out '^chosen: the user.s store'
    done
    exits 0 cmake/fused_layer

    use_in_place_of_clblast "$prefix" "$lib"

    # The offload library finds libtuneblas beside itself.
    exits 0 cc -D_GNU_SOURCE "$tree/test/offload/client.c" -L"$lib" -ltuneblas_cblas -lm -Wl,-rpath,"$lib" -o blas_client
    TUNEBLAS_OFFLOAD=all TUNEBLAS_OFFLOAD_LOG=summary exits 0 ./blas_client nan_search
    has err '^tuneblas: offloading to'
}

# runs_on_us PROGRAM LIBRARY: its calls reach TuneBLAS, and CLBlast's functions come from a file that matches this.
runs_on_us() {
    rm -f calls.csv
    TUNEBLAS_RECORD=calls.csv LD_DEBUG=bindings exits 0 "$1"
    has out '^y = 12 24$' 1
    has calls.csv '^axpy,'
    grep -oP 'binding file \S*client\S* .* to \K.*(?= \[\d+\]: normal symbol .(CLBlast|_ZN7clblast))' err >providers || true
    [[ $(sort -u providers) =~ ^$2$ ]] || fail "CLBlast's functions came from: $(sort -u providers)"
}

# use_in_place_of_clblast PREFIX LIBRARY_FOLDER: builds and runs a CLBlast program in each way of docs/clblast.md.
use_in_place_of_clblast() {
    local prefix=$1 lib=$2 ours=$2/tuneblas/clblast flags source=$tree/test/install/client
    local shared="$ours/.*/libclblast.so.1" drop_in="$lib/libtuneblas_clblast.so.*"
    [[ -z $(find "$prefix" -iname '*clblast*' ! -name '*tuneblas*' ! -path "$ours*" ! -name '*.md') ]] ||
        fail "one of CLBlast's names is used outside $ours"

    # The inline functions of CLBlast's clblast_half.h link in C only under the rules of C89.
    exits 0 cc -w -fgnu89-inline "$source/client.c" -lclblast -lOpenCL -o built_on_clblast_client
    LD_LIBRARY_PATH=$ours/lib runs_on_us ./built_on_clblast_client "$ours/lib/libclblast.so.1"
    printf '#!/bin/sh\nLD_PRELOAD=%s exec ./built_on_clblast_client\n' "$lib/libtuneblas_clblast.so" >preloaded
    chmod +x preloaded
    runs_on_us ./preloaded "$drop_in"

    hide_clblast
    read -ra flags < <(pkg-config --define-variable=prefix="$prefix" --cflags --libs tuneblas-clblast)
    exits 0 cc -w "$source/client.c" "${flags[@]}" -Wl,-rpath,"$lib" -o client
    runs_on_us ./client "$drop_in"

    export PKG_CONFIG_PATH=$ours/lib/pkgconfig
    exits 0 pkg-config --atleast-version 1.6 clblast
    read -ra flags < <(pkg-config --cflags --libs clblast)
    exits 0 cc -w "$source/client.c" "${flags[@]}" -lOpenCL -o client
    runs_on_us ./client "$shared"
    read -ra flags < <(pkg-config --static --cflags --libs clblast | sed 's/-lclblast/-l:libclblast.a/')
    exits 0 cc -w "$source/client.c" "${flags[@]}" -o client
    runs_on_us ./client ''

    exits 0 cmake -S "$source" -B client_build -DCMAKE_PREFIX_PATH="$ours" -DCMAKE_INSTALL_PREFIX="$PWD/installed"
    exits 0 cmake --build client_build --target install
    runs_on_us installed/bin/client "$shared"
    exits 0 cmake -S "$source" -B client_build -DCLBlast_USE_STATIC_LIBS=ON
    exits 0 cmake --build client_build
    runs_on_us client_build/client ''
    exits 0 cmake -S "$source" -B client_build -DCMAKE_PREFIX_PATH="$prefix" -DOWN_NAME=ON
    exits 0 cmake --build client_build
    runs_on_us client_build/client "$drop_in"
}

# From here on, a build fails if it uses the installed CLBlast's headers or library.
hide_clblast() {
    mkdir -p no_clblast
    echo '#error "this is the installed CLBlast"' | tee no_clblast/{clblast.h,clblast_c.h,clblast_half.h,libclblast.so} >/dev/null
    export C_INCLUDE_PATH=$PWD/no_clblast CPLUS_INCLUDE_PATH=$PWD/no_clblast LDFLAGS=-L$PWD/no_clblast
}

has_no_files() {
    [[ -z $(find "$1" ! -type d) ]] || fail "left behind: $(find "$1" ! -type d)"
}
