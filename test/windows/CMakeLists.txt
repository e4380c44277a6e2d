# The tests that test/windows/run runs under Wine. TUNEBLAS_TEST_OPENBLAS is the folder of OpenBLAS for Windows.
tuneblas_fetch(cmocka c/cmocka/cmocka_1.1.5.orig.tar.xz
    f0ccd8242d55e2fd74b16ba518359151f6f8383ff8aef4976e48393f77bba8b6 SOURCE_SUBDIR none)
add_library(cmocka STATIC ${cmocka_SOURCE_DIR}/src/cmocka.c)
target_include_directories(cmocka SYSTEM PUBLIC ${cmocka_SOURCE_DIR}/include)
target_compile_definitions(cmocka PRIVATE HAVE_SIGNAL_H HAVE_INTTYPES_H)
# Its header asks gcc to check for Microsoft's old formats.
target_compile_options(cmocka INTERFACE -Wno-format)

tuneblas_find(sources ../support/*.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support SYSTEM PUBLIC ${TUNEBLAS_TEST_OPENBLAS}/include)
target_link_libraries(test_support PUBLIC tuneblas_tuning cmocka ${TUNEBLAS_TEST_OPENBLAS}/bin/openblas.dll)

file(STRINGS programs.txt tests REGEX "^test/")
foreach(test IN LISTS tests)
    string(REGEX MATCH ^test/compat/ is_compat ${test})
    test_program(${test} test_support tuneblas_command $<$<BOOL:${is_compat}>:tuneblas_clblast>)
endforeach()

test_program(test/tuning/faulty_tuner tuneblas_command)
tuneblas_embed_kernels(test-tuning-faulty_tuner ${PROJECT_SOURCE_DIR}/test/tuning/faulty.cl)

# A program for CLBlast, which knows only that library's headers and clblast.dll.
test_program(test/install/client/client tuneblas_stand_in)
target_include_directories(test-install-client-client PRIVATE ${stand_in}/include)
