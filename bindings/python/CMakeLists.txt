# What the wheel holds beside the sources in tuneblas/. pyproject.toml has scikit-build-core run this.
find_package(Python REQUIRED COMPONENTS Interpreter)

set(generated _arguments.py _header.py _routines.py blas.py)
list(TRANSFORM generated PREPEND ${CMAKE_CURRENT_BINARY_DIR}/generated/)
file(GLOB generator ../*.py *.py)
add_custom_command(OUTPUT ${generated}
    COMMAND Python::Interpreter -B -m bindings.python.generate ${CMAKE_CURRENT_BINARY_DIR}/generated
    DEPENDS ${generator} ${PROJECT_SOURCE_DIR}/src/include/tuneblas.h
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
add_custom_target(tuneblas_python ALL DEPENDS ${generated})
install(FILES ${generated} DESTINATION tuneblas)

# A wheel holds no symbolic links, and the package loads the library by one name on every system.
set_property(TARGET tuneblas PROPERTY VERSION)
set_property(TARGET tuneblas PROPERTY SOVERSION)
set_property(TARGET tuneblas PROPERTY PREFIX lib)
install(TARGETS tuneblas bin-tuneblas DESTINATION tuneblas/_native)

# pip puts these on the PATH. It does not tell the package where, so that has a `tuneblas` of its own.
install(TARGETS ${commands} RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
