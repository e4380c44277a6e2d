# What the folders' CMakeLists.txt share.

# tuneblas_find(VARIABLE PATTERN...): the files that match, in the patterns' folders and all below them.
function(tuneblas_find variable)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

# tuneblas_program(PATH SOURCES FILE... [LIBRARIES NAME...]): a program, at PATH in the build folder.
# Its target is the path with dashes for slashes, such as bin-tuneblas. The Makefile relies on that.
function(tuneblas_program path)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    string(REPLACE / - target ${path})
    cmake_path(GET path FILENAME name)
    cmake_path(GET path PARENT_PATH folder)
    add_executable(${target} ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

# tuneblas_embed_kernels(TARGET FILE...): adds each kernel's text. cl/gemm/portable.cl becomes tb_cl_gemm_portable.
function(tuneblas_embed_kernels target)
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed_kernel.cmake)
    foreach(kernel IN LISTS ARGN)
        file(RELATIVE_PATH kernel ${PROJECT_SOURCE_DIR} ${kernel})
        set(output ${PROJECT_BINARY_DIR}/generated/${kernel}.c)
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DKERNEL=${kernel} -DOUTPUT=${output} -P ${script}
            DEPENDS ${PROJECT_SOURCE_DIR}/${kernel} ${script}
            DEPFILE ${output}.d
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Embedding ${kernel}" VERBATIM)
        target_sources(${target} PRIVATE ${output})
    endforeach()
endfunction()

# tuneblas_add_tables(TARGET FILE...): adds tables that database/regenerate wrote, and the list of them.
# The build makes the list, so that adding a device or an operation changes no file that others share.
function(tuneblas_add_tables target)
    set(script ${PROJECT_SOURCE_DIR}/cmake/list_tables.cmake)
    set(output ${PROJECT_BINARY_DIR}/generated/${target}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} "-DTABLES=${ARGN}" -DOUTPUT=${output} -P ${script}
        DEPENDS ${ARGN} ${script} COMMENT "Listing the database's tables" VERBATIM)
    target_sources(${target} PRIVATE ${ARGN} ${output})
endfunction()

# tuneblas_linker_flags(VARIABLE LIBRARY...): the libraries as a pkg-config file spells them.
function(tuneblas_linker_flags variable)
    set(opencl -lOpenCL)
    if(APPLE)
        set(opencl "-framework OpenCL")
    endif()
    set(flags ${ARGN})
    list(REMOVE_DUPLICATES flags)
    list(TRANSFORM flags PREPEND -l REGEX "^[^:/]+$")
    list(TRANSFORM flags REPLACE OpenCL::OpenCL "${opencl}")
    list(TRANSFORM flags REPLACE Threads::Threads -pthread)
    list(JOIN flags " " flags)
    set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

# tuneblas_export_only(TARGET FILE): a shared library exports what this version script names, and lacks no symbol.
# Microsoft's linker takes no patterns. There it exports everything, unless its sources have a .def file.
function(tuneblas_export_only target script)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
    get_target_property(sources ${target} SOURCES)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        target_link_options(${target} PRIVATE LINKER:--version-script,${script} LINKER:-z,defs)
    elseif(APPLE AND NOT ZIG)
        file(READ ${script} patterns)
        string(REGEX MATCHALL "[A-Za-z0-9_]+\\*" patterns "${patterns}")
        list(TRANSFORM patterns PREPEND LINKER:-exported_symbol,_)
        target_link_options(${target} PRIVATE ${patterns})
    elseif(WIN32 AND NOT sources MATCHES "\\.def")
        set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
        target_link_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:LINKER:--version-script=${script}>)
    endif()
endfunction()
