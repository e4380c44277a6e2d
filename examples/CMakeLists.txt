# cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(TuneBLASExamples C)

find_package(TuneBLAS 0.1 REQUIRED)

add_executable(first_gemm first_gemm.c)
target_link_libraries(first_gemm TuneBLAS::tuneblas)

add_executable(fused_layer fused_layer.c)
target_link_libraries(fused_layer TuneBLAS::static m)
