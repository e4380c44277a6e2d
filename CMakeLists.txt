# The one description of the build. The Makefile only calls it; docs/install.md has the options.
cmake_minimum_required(VERSION 3.21...3.31)

file(STRINGS src/include/tuneblas.h version REGEX "^#define TUNEBLAS_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(TuneBLAS VERSION ${version} LANGUAGES C)

# Inside another project, only the library is wanted.
option(TUNEBLAS_BUILD_COMMANDS "Build the tuneblas command and the tuners" ${PROJECT_IS_TOP_LEVEL})
option(TUNEBLAS_BUILD_DROP_IN "Build the replacement for CLBlast, which needs C++17 and Python" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(TUNEBLAS_BUILD_OFFLOAD "Build the offload library, which needs 64-bit Linux and Python"
    ${TUNEBLAS_BUILD_DROP_IN} "CMAKE_SYSTEM_NAME STREQUAL Linux; CMAKE_SIZEOF_VOID_P EQUAL 8" OFF)
option(TUNEBLAS_BUILD_TESTS "Offer the targets test-programs, bench and examples" ${TUNEBLAS_BUILD_COMMANDS})
option(TUNEBLAS_INSTALL "Make the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(TUNEBLAS_FETCH_DEPENDENCIES "Download jansson, xxHash, libcsv and the OpenCL headers, and build them in" OFF)
# CI adds -Werror, which would let a newer compiler's warning stop a user's build.
set(TUNEBLAS_WARNINGS "-Wall -Wextra" CACHE STRING "The warning flags of gcc and clang")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Built files find each other by relative paths, so the build folder can be copied to another machine.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(GNUInstallDirs)
include(cmake/functions.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
if(TUNEBLAS_BUILD_COMMANDS)
    add_subdirectory(tuning)
    add_subdirectory(database)
endif()
if(TUNEBLAS_BUILD_DROP_IN)
    add_subdirectory(bindings/clblast)
endif()
if(TUNEBLAS_BUILD_OFFLOAD)
    add_subdirectory(bindings/cblas)
endif()
if(TUNEBLAS_INSTALL)
    add_subdirectory(packaging)
endif()
if(TUNEBLAS_BUILD_TESTS AND TUNEBLAS_BUILD_COMMANDS)
    add_subdirectory(examples EXCLUDE_FROM_ALL)
    add_subdirectory(bench EXCLUDE_FROM_ALL)
    add_subdirectory(test EXCLUDE_FROM_ALL)
endif()
