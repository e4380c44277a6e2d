# The offload library: TuneBLAS::cblas. It loads libtuneblas, and OpenCL with it, only when a call needs them.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB generator CONFIGURE_DEPENDS *.py ../*.py ../clblast/text.py)
set(entries ${CMAKE_CURRENT_BINARY_DIR}/entries.c)
add_custom_command(OUTPUT ${entries} COMMAND Python3::Interpreter -B -m bindings.cblas.generate > ${entries}
    DEPENDS ${generator} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Generating the BLAS symbols" VERBATIM)
# Its thousand small functions only pass arguments on, and would take a long time to optimise further.
set_source_files_properties(${entries} PROPERTIES COMPILE_OPTIONS "-O1;-g0")

tuneblas_find(sources *.c)
add_library(tuneblas_cblas SHARED ${sources} ${entries})
add_dependencies(tuneblas_cblas tuneblas)
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET tuneblas_cblas PROPERTY ${property} $<TARGET_PROPERTY:tuneblas_flags,INTERFACE_${property}>)
endforeach()
target_link_libraries(tuneblas_cblas PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
# It outlasts dlclose(), since its threads and its fork handler do.
target_link_options(tuneblas_cblas PRIVATE LINKER:-z,defs,-z,nodelete)
set_target_properties(tuneblas_cblas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME cblas
    C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
add_library(TuneBLAS::cblas ALIAS tuneblas_cblas)
