# The offload library's tests, its clients, and what stands in for the device and for a host BLAS.
tuneblas_program(test/offload/test_tiles SOURCES test_tiles.c level3_call.c LIBRARIES tuneblas_flags cmocka ${CMAKE_DL_LIBS})

set(model costs.c block.c call.c objects.c process.c workers.c)
list(TRANSFORM model PREPEND ${PROJECT_SOURCE_DIR}/bindings/cblas/)
tuneblas_program(test/offload/test_costs SOURCES test_costs.c ${model} LIBRARIES tuneblas_flags cmocka)
# That is where the copy of cmocka lies.
set_target_properties(test-offload-test_tiles test-offload-test_costs PROPERTIES BUILD_RPATH $ORIGIN/../lib)

tuneblas_program(test/offload/client SOURCES client.c LIBRARIES tuneblas_flags tuneblas_cblas ${CMAKE_DL_LIBS})
target_link_options(test-offload-client PRIVATE -rdynamic LINKER:--as-needed)

test_library(test_mock_device test/offload/mock/libtuneblas.so.0 mock_device.c level3_call.c)
target_link_options(test_mock_device PRIVATE LINKER:--as-needed,-Bsymbolic)

foreach(number 1 2)
    test_library(test_slow_blas${number} test/offload/libslow_blas${number}.so slow_blas.c)
    target_compile_definitions(test_slow_blas${number} PRIVATE IDENTITY=${number})
    test_library(test_module${number} test/offload/module${number}.so module.c)
    target_link_libraries(test_module${number} PRIVATE test_slow_blas${number})
    add_dependencies(test-offload-client test_module${number})
    foreach(library test_slow_blas${number} test_module${number})
        target_link_options(${library} PRIVATE LINKER:--as-needed)
    endforeach()
endforeach()

add_dependencies(test-offload-test_tiles tuneblas_cblas test_mock_device)
add_dependencies(test-offload-client test_mock_device)
add_dependencies(test-programs test-offload-test_tiles test-offload-test_costs test-offload-client)
