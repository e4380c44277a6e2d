#!/bin/bash
# What a user installs from the Debian package, used outside the checkout.
source test/install/installed.sh

test_exports_are_the_listed_ones() {
    needs nm objdump
    "$tree/packaging/list-symbols" "$BUILD/lib" | diff "$tree/packaging/symbols.txt" - || fail 'if that is meant: make symbols'
}

test_header_is_clean_c99_and_cxx() {
    needs c++
    local flags=(-DCL_TARGET_OPENCL_VERSION=120 -Wall -Wextra -pedantic -Werror -fsyntax-only)
    exits 0 cc -std=c99 "${flags[@]}" -x c "$tree/src/include/tuneblas.h"
    exits 0 c++ -std=c++11 "${flags[@]}" -x c++ "$tree/src/include/tuneblas.h"
}

test_from_the_debian_package() {
    needs make dpkg-deb dpkg-shlibdeps help2man cmake pkg-config
    exits 0 make -C "$tree" BUILD="$(realpath --relative-base="$tree" "$BUILD")" deb
    local version package dpkg=(dpkg --root="$PWD/root" --log=/dev/null --force-not-root --force-bad-path --force-depends)
    version=$("$BUILD/bin/tuneblas" version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')
    package=$BUILD/tuneblas_${version}_$(dpkg --print-architecture).deb
    dpkg-deb -f "$package" Depends >depends
    has depends 'libjansson4.*libopencl'
    mkdir -p root/var/lib/dpkg
    exits 0 "${dpkg[@]}" --install "$package"
    use "$PWD/root/usr" "$PWD/root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
    zcat root/usr/share/man/man1/{tuner_xgemm,tuneblas-explain}.1.gz >pages
    has pages '^\.SH OPTIONS' 2
    exits 0 "${dpkg[@]}" --purge tuneblas
    [[ ! -e root/usr ]] || has_no_files root/usr
}

run_cases
