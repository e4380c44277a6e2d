# With TuneBLAS installed: cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(TuneBLASExamples C)

if(NOT TARGET TuneBLAS::tuneblas)
    find_package(TuneBLAS 0.1 REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(examples)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    add_dependencies(examples ${name})
    if(name STREQUAL fused_layer)
        target_link_libraries(${name} TuneBLAS::static)
    else()
        target_link_libraries(${name} TuneBLAS::tuneblas $<$<BOOL:${UNIX}>:m>)
    endif()
endforeach()
