# The benchmarks. They load their peers at run time, from the usual places, this build folder and CUDA's own folder.
set(CMAKE_BUILD_RPATH $ORIGIN/../bench /usr/local/cuda/lib64)

# An object library, because each peer's file registers itself and nothing refers to it.
tuneblas_find(sources peers/*.c race/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/race/main.c)
add_library(bench_shared OBJECT ${sources})
target_link_libraries(bench_shared PRIVATE tuneblas_tuning)

tuneblas_program(bin/bench_race SOURCES race/main.c LIBRARIES bench_shared tuneblas_command)
tuneblas_program(bin/bench_first_call SOURCES first_call/main.c first_call/caches.c first_call/workload.c
    LIBRARIES bench_shared tuneblas_command)
tuneblas_program(bin/bench_clblast SOURCES drop_in/main.c LIBRARIES bench_shared tuneblas_command clblast)
tuneblas_program(bin/bench_select SOURCES select/main.c LIBRARIES tuneblas_command)
set_property(TARGET bin-bench_clblast PROPERTY BUILD_RPATH $ORIGIN/../lib)

# bench_race goes by the name that it is called with.
foreach(alias bench_gemm bench_movers)
    add_custom_command(TARGET bin-bench_race POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink bench_race $<TARGET_FILE_DIR:bin-bench_race>/${alias})
endforeach()

add_custom_target(benchmarks)
add_dependencies(benchmarks bin-bench_race bin-bench_first_call bin-bench_clblast bin-bench_select)
