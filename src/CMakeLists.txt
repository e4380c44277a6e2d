# The library: TuneBLAS::tuneblas and TuneBLAS::static.

# How all of our own code is compiled, and what it links with.
add_library(tuneblas_flags INTERFACE)
target_include_directories(tuneblas_flags INTERFACE include ${CMAKE_CURRENT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/cl ${PROJECT_SOURCE_DIR})
target_compile_definitions(tuneblas_flags INTERFACE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
if(NOT MSVC)
    separate_arguments(warnings UNIX_COMMAND "${TUNEBLAS_WARNINGS}")
    target_compile_options(tuneblas_flags INTERFACE ${warnings})
endif()
target_link_libraries(tuneblas_flags INTERFACE tuneblas_jansson ${system_libraries})

tuneblas_find(sources *.c)
tuneblas_find(kernels ${PROJECT_SOURCE_DIR}/cl/*.cl)
tuneblas_find(tables ${PROJECT_SOURCE_DIR}/database/generated/*.c)
if(WIN32)
    tuneblas_find(other_system platform/posix/*.c)
else()
    tuneblas_find(other_system platform/windows/*.c)
endif()
list(REMOVE_ITEM sources ${other_system})

# The library starts no threads or processes, catches no signals, and verifies only on the host.
# The code for those belongs to the commands.
tuneblas_find(command_sources platform/commands/*.c platform/posix/commands/*.c platform/windows/commands/*.c verify/device.c)
tuneblas_find(command_kernels ${PROJECT_SOURCE_DIR}/cl/verify/*.cl)
list(REMOVE_ITEM command_sources ${other_system})
list(REMOVE_ITEM sources ${command_sources})
list(REMOVE_ITEM kernels ${command_kernels})
set(command_sources ${command_sources} PARENT_SCOPE)
set(command_kernels ${command_kernels} PARENT_SCOPE)

# The database's tables are a target of their own, so that their generator builds even when they are broken.
add_library(tuneblas_code STATIC ${sources})
tuneblas_embed_kernels(tuneblas_code ${kernels})
target_link_libraries(tuneblas_code PUBLIC tuneblas_flags)
add_library(tuneblas_tables OBJECT)
tuneblas_add_tables(tuneblas_tables ${tables})
target_link_libraries(tuneblas_tables PRIVATE tuneblas_flags)

set(objects $<TARGET_OBJECTS:tuneblas_code> $<TARGET_OBJECTS:tuneblas_tables>)
set(installed_jansson jansson)
if(TUNEBLAS_FETCH_DEPENDENCIES)
    list(APPEND objects $<TARGET_OBJECTS:jansson>)
    set(installed_jansson "")
endif()

add_library(tuneblas SHARED ${objects})
target_link_libraries(tuneblas PRIVATE tuneblas_flags PUBLIC OpenCL::OpenCL)
set_target_properties(tuneblas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(WIN32)
    file(STRINGS ${PROJECT_SOURCE_DIR}/packaging/symbols.txt exports REGEX "clblas_.*@@TUNEBLAS_")
    list(TRANSFORM exports REPLACE "@@.*" "\n")
    string(CONCAT exports "EXPORTS\n" ${exports})
    file(CONFIGURE OUTPUT tuneblas.def CONTENT "${exports}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/symbols.txt)
    target_sources(tuneblas PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tuneblas.def)
endif()
tuneblas_export_only(tuneblas ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # It outlasts dlclose(): what it holds could be neither released there nor found again.
    target_link_options(tuneblas PRIVATE LINKER:-z,nodelete)
endif()

# Where the tools allow it, the static library is one object in which only the public names are global,
# so that ours cannot clash with a program's. The plain linker takes only the host's machine code.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND NOT CMAKE_CROSSCOMPILING
    AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION_${build_type}
    AND NOT "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-flto|-m32")
    add_custom_command(OUTPUT tuneblas.o
        COMMAND ${CMAKE_LINKER} -r ${objects} -o tuneblas.o
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=clblas_* tuneblas.o
        DEPENDS ${objects} COMMAND_EXPAND_LISTS VERBATIM)
    set(objects ${CMAKE_CURRENT_BINARY_DIR}/tuneblas.o)
endif()
add_library(tuneblas_static STATIC ${objects})
add_dependencies(tuneblas_static tuneblas_code tuneblas_tables)
target_link_libraries(tuneblas_static INTERFACE ${system_libraries}
    $<BUILD_INTERFACE:${JANSSON_LIBRARY}> $<INSTALL_INTERFACE:${installed_jansson}>)
set_target_properties(tuneblas_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)
if(NOT MSVC)
    set_target_properties(tuneblas_static PROPERTIES OUTPUT_NAME tuneblas)
endif()
set(static_objects ${objects} PARENT_SCOPE)
set(static_libraries ${installed_jansson} ${system_libraries} PARENT_SCOPE)

foreach(library tuneblas tuneblas_static)
    set_target_properties(${library} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(TuneBLAS::tuneblas ALIAS tuneblas)
add_library(TuneBLAS::static ALIAS tuneblas_static)
