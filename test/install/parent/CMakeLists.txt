# A project that builds TuneBLAS as a part of itself. FetchContent does that through add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(parent C)

include(FetchContent)
FetchContent_Declare(TuneBLAS SOURCE_DIR ${TUNEBLAS})
FetchContent_MakeAvailable(TuneBLAS)

add_executable(with_shared ${TUNEBLAS}/examples/first_gemm.c)
target_link_libraries(with_shared TuneBLAS::tuneblas)
add_executable(with_static ${TUNEBLAS}/examples/first_gemm.c)
target_link_libraries(with_static TuneBLAS::static)
install(TARGETS with_static)
