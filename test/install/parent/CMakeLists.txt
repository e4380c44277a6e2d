# A project that builds TuneBLAS as a part of itself. FetchContent does that through add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(parent C)

# Khronos's loader, built as a part of a project, defines these targets.
if(OWN_LOADER)
    add_library(OpenCL INTERFACE)
    add_library(OpenCL::OpenCL ALIAS OpenCL)
endif()

include(FetchContent)
FetchContent_Declare(TuneBLAS SOURCE_DIR ${TUNEBLAS})
FetchContent_MakeAvailable(TuneBLAS)

add_executable(with_shared ${TUNEBLAS}/examples/first_gemm.c)
target_link_libraries(with_shared TuneBLAS::tuneblas)
add_executable(with_static ${TUNEBLAS}/examples/first_gemm.c)
target_link_libraries(with_static TuneBLAS::static)
install(TARGETS with_static)
