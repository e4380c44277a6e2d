# Other people's code, from the system or, with TUNEBLAS_FETCH_DEPENDENCIES, from their released sources.
#
#   OpenCL::OpenCL       the headers and the loader
#   tuneblas_jansson     with xxHash, which is used as a header
#   tuneblas_csv         for the commands

include(FetchContent)

# tuneblas_fetch(NAME FILE SHA256 [ARGUMENT...]): unpacks an archive into ${NAME_SOURCE_DIR}.
# Debian keeps them all in one place, and moves them to its archive when a release retires.
macro(tuneblas_fetch name file hash)
    FetchContent_Declare(${name} URL_HASH SHA256=${hash} ${ARGN}
        URL https://deb.debian.org/debian/pool/main/${file} https://archive.debian.org/debian/pool/main/${file})
    FetchContent_MakeAvailable(${name})
endmacro()

# Builds jansson with its own description, as a static library that installs nothing.
function(tuneblas_fetch_jansson)
    set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(CMAKE_C_EXTENSIONS ON)
    foreach(option BUILD_SHARED_LIBS BUILD_DOCS EXAMPLES INSTALL)
        set(JANSSON_${option} OFF)
    endforeach()
    set(JANSSON_WITHOUT_TESTS ON)
    tuneblas_fetch(jansson j/jansson/jansson_2.14.orig.tar.gz
        c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b)
    set(JANSSON_INCLUDE_DIR ${jansson_BINARY_DIR}/include PARENT_SCOPE)
    set(JANSSON_LIBRARY jansson PARENT_SCOPE)
endfunction()

if(TUNEBLAS_FETCH_DEPENDENCIES)
    tuneblas_fetch_jansson()
    # Of the others only files are wanted. A SOURCE_SUBDIR that does not exist keeps their own builds out.
    tuneblas_fetch(xxhash x/xxhash/xxhash_0.8.1.orig.tar.gz
        3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c SOURCE_SUBDIR none)
    set(XXHASH_INCLUDE_DIR ${xxhash_SOURCE_DIR})
    tuneblas_fetch(opencl_headers k/khronos-opencl-headers/opencl-c-headers_3.0~2023.02.06-1_all.deb
        81fedfd0a14a0694c4f6097faea417e1d9afc0c80cb41aa9e7b65e2c51f5fc4b DOWNLOAD_NAME headers.tar)
    file(ARCHIVE_EXTRACT INPUT ${opencl_headers_SOURCE_DIR}/data.tar.xz DESTINATION ${opencl_headers_BINARY_DIR})
    set(OpenCL_INCLUDE_DIR ${opencl_headers_BINARY_DIR}/usr/include)
else()
    find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
    find_library(JANSSON_LIBRARY jansson REQUIRED)
    find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
endif()

add_library(tuneblas_jansson INTERFACE)
target_include_directories(tuneblas_jansson SYSTEM INTERFACE ${JANSSON_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(tuneblas_jansson INTERFACE ${JANSSON_LIBRARY})

if(TUNEBLAS_BUILD_COMMANDS AND TUNEBLAS_FETCH_DEPENDENCIES)
    tuneblas_fetch(libcsv libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
        06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef SOURCE_SUBDIR none)
    add_library(tuneblas_csv STATIC ${libcsv_SOURCE_DIR}/libcsv.c)
    target_include_directories(tuneblas_csv SYSTEM PUBLIC ${libcsv_SOURCE_DIR})
elseif(TUNEBLAS_BUILD_COMMANDS)
    # The static library comes first, because few machines have the shared one.
    find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
    find_library(CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
    add_library(tuneblas_csv INTERFACE)
    target_include_directories(tuneblas_csv SYSTEM INTERFACE ${CSV_INCLUDE_DIR})
    target_link_libraries(tuneblas_csv INTERFACE ${CSV_LIBRARY})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/opencl.cmake)
