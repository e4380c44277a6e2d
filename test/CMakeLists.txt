# The programs that test/run runs. cmocka and OpenBLAS are linked by name, so that only building these needs them.
add_custom_target(test-programs)
add_dependencies(test-programs tuneblas tuneblas_static ${commands} database-generate examples benchmarks)

# test_program(test/FOLDER/NAME [LIBRARY...]), from the C file of that name.
function(test_program path)
    tuneblas_program(${path} SOURCES ${PROJECT_SOURCE_DIR}/${path}.c LIBRARIES ${ARGN})
    string(REPLACE / - target ${path})
    add_dependencies(test-programs ${target})
endfunction()

# What runs under an emulator.
test_program(test/cross/small_gemm tuneblas)
target_include_directories(test-cross-small_gemm PRIVATE ${PROJECT_SOURCE_DIR})

if(WIN32)
    if(TUNEBLAS_TEST_OPENBLAS)
        add_subdirectory(windows)
    endif()
    return()
endif()

# test_library(TARGET PATH FILE...): a shared library for the tests, at PATH in the build folder.
function(test_library target path)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path PARENT_PATH folder)
    add_library(${target} SHARED ${ARGN})
    target_link_libraries(${target} PRIVATE tuneblas_flags ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_dependencies(test-programs ${target})
endfunction()

# The library and the commands' code with nothing hidden: one copy for all tests, which can make its allocations fail.
test_library(test_internals test/lib/libinternals.so runtime/allocations.c
    $<TARGET_OBJECTS:tuneblas_code> $<TARGET_OBJECTS:tuneblas_tables> $<TARGET_OBJECTS:tuneblas_tuning>)
target_link_libraries(test_internals PUBLIC tuneblas_flags csv)
set_target_properties(test_internals PROPERTIES BUILD_RPATH $ORIGIN)
foreach(function malloc calloc realloc reallocarray free write)
    target_link_options(test_internals PRIVATE LINKER:--wrap=${function})
endforeach()
# Libraries that a machine with a GPU may lack travel with the programs.
foreach(library libcmocka.so.0 libcsv.so.3)
    add_custom_command(TARGET test_internals POST_BUILD
        COMMAND sh -c [[cp -L "$("$0" -print-file-name="$1")" lib/]] ${CMAKE_C_COMPILER} ${library} VERBATIM)
endforeach()

tuneblas_find(sources support/*.c)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC test_internals cmocka openblas ${CMAKE_DL_LIBS})
target_link_options(test_support INTERFACE -rdynamic LINKER:--as-needed)

# The runtime's tests stand between the library and the driver.
add_library(test_spy OBJECT runtime/spy.c runtime/tracked.c runtime/faults.c runtime/fake_devices.c)
target_link_libraries(test_spy PRIVATE tuneblas_flags)

add_library(test_vendors OBJECT vendors/problems.c)
target_link_libraries(test_vendors PRIVATE tuneblas_flags)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */test_*.c)
list(FILTER tests EXCLUDE REGEX ^test/offload/)
list(TRANSFORM tests REPLACE "\\.c$" "")
foreach(test IN LISTS tests)
    if(test MATCHES ^test/runtime/)
        test_program(${test} test_spy test_support)
    elseif(test MATCHES ^test/vendors/)
        test_program(${test} test_vendors test_spy test_support)
    elseif(NOT test MATCHES ^test/compat/)
        test_program(${test} test_support)
    elseif(TUNEBLAS_BUILD_DROP_IN)
        test_program(${test} test_support tuneblas_clblast)
    endif()
endforeach()

# The scheduler runs on a simulated clock and device.
target_sources(test-tuning-test_schedule PRIVATE tuning/simulation.c)
target_sources(test-tuning-test_device PRIVATE tuning/simulation.c)

# test/cross/run builds this with musl. The target only gives clang-tidy its flags.
add_library(test_android_app OBJECT cross/android_app.c)
target_link_libraries(test_android_app PRIVATE tuneblas_flags)

# What `make test-vendors` compiles.
test_program(test/vendors/list_programs test_vendors test_spy test_support)

# A tuner whose candidates crash, hang and lie.
test_program(test/tuning/faulty_tuner test_support)
tuneblas_embed_kernels(test-tuning-faulty_tuner ${CMAKE_CURRENT_SOURCE_DIR}/tuning/faulty.cl)

# A peer that gives wrong results.
test_library(test_wrong_openblas test/bench/wrong/libopenblas.so.0 bench/wrong_openblas.c)

# For bench/recording/tune: a driver whose builds are slow.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    test_library(test_slow_builds test/bench/libslow_builds.so bench/slow_builds.c)
    target_link_libraries(test_slow_builds PRIVATE tuneblas_code)
endif()

# What is preloaded under other people's tests.
add_custom_target(test-peer-libraries)
file(GLOB sources CONFIGURE_DEPENDS peers/*.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    test_library(test_peers_${name} test/peers/lib${name}.so ${source})
    target_link_options(test_peers_${name} PRIVATE LINKER:--as-needed)
    add_dependencies(test-peer-libraries test_peers_${name})
endforeach()
if(TUNEBLAS_BUILD_OFFLOAD)
    add_dependencies(test-peer-libraries tuneblas_cblas)
    add_subdirectory(offload)
endif()
if(TUNEBLAS_BUILD_DROP_IN)
    add_dependencies(test-peer-libraries tuneblas_clblast tuneblas_stand_in_folder)
    add_dependencies(test-programs test-peer-libraries)
endif()

# The examples of earlier releases, each built against its own header and today's shared library.
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} release/*/examples/*.c)
foreach(example IN LISTS examples)
    string(REGEX MATCH "^((.+)/examples/.+)\\.c$" example ${example})
    set(release ${PROJECT_SOURCE_DIR}/${CMAKE_MATCH_2})
    string(REPLACE / - target ${CMAKE_MATCH_1})
    test_program(${CMAKE_MATCH_1} tuneblas m)
    target_include_directories(${target} BEFORE PRIVATE ${release})
endforeach()

# For `make demo`: an example with the one table that the demo has just tuned, in place of the built-in ones.
tuneblas_program(demo/first_gemm SOURCES ${PROJECT_SOURCE_DIR}/examples/first_gemm.c LIBRARIES tuneblas_code)
set_source_files_properties(${PROJECT_BINARY_DIR}/demo/table.c PROPERTIES GENERATED ON)
tuneblas_add_tables(demo-first_gemm ${PROJECT_BINARY_DIR}/demo/table.c)
