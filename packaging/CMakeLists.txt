# What is installed. The components are library, commands, development, drop_in, offload and manual.

tuneblas_linker_flags(static_flags ${static_libraries})
tuneblas_linker_flags(shared_flags OpenCL::OpenCL)
if(APPLE)
    # There a program finds our libraries only through its run path, even in /usr/local/lib.
    string(APPEND shared_flags [[ -Wl,-rpath,"${libdir}"]])
endif()

# install_pkg_config(NAME COMPONENT). The prefix is filled in on installing, since `cmake --install` may change it.
function(install_pkg_config name component)
    set(prefix [[@CMAKE_INSTALL_PREFIX@]])
    cmake_path(APPEND libdir [[${prefix}]] ${CMAKE_INSTALL_LIBDIR})
    cmake_path(APPEND includedir [[${prefix}]] ${CMAKE_INSTALL_INCLUDEDIR})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc)
    configure_file(${name}.pc.in ${file}.in @ONLY)
    install(CODE "configure_file([[${file}.in]] [[${file}]] @ONLY)" COMPONENT ${component})
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT ${component})
endfunction()

install(TARGETS tuneblas tuneblas_static EXPORT tuneblas-targets
    RUNTIME COMPONENT library
    LIBRARY COMPONENT library NAMELINK_COMPONENT development
    ARCHIVE COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/src/include/tuneblas.h TYPE INCLUDE COMPONENT development)
install_pkg_config(tuneblas development)

# What a release exports stays for good, so any later one will do.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(tuneblas-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tuneblas)
install(EXPORT tuneblas-targets NAMESPACE TuneBLAS:: DESTINATION ${package} COMPONENT development)
install(FILES tuneblas-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tuneblas-config-version.cmake
    DESTINATION ${package} COMPONENT development)

if(TUNEBLAS_BUILD_DROP_IN)
    install(TARGETS tuneblas_clblast EXPORT tuneblas-targets COMPONENT drop_in)
    install(DIRECTORY ${stand_in} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tuneblas COMPONENT drop_in)
    install_pkg_config(tuneblas-clblast drop_in)
endif()

if(TUNEBLAS_BUILD_OFFLOAD)
    install(TARGETS tuneblas_cblas EXPORT tuneblas-targets COMPONENT offload)
endif()

if(TUNEBLAS_BUILD_COMMANDS)
    install(TARGETS ${commands} COMPONENT commands)

    # The man pages come from running the commands, under help2man. They are installed if this target was built.
    set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
    add_custom_command(OUTPUT ${pages}/tuneblas.1
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man $<TARGET_FILE_DIR:bin-tuneblas> ${pages} ${PROJECT_VERSION}
        DEPENDS ${commands} make-man common.h2m COMMENT "Writing the man pages" VERBATIM)
    add_custom_target(tuneblas_man DEPENDS ${pages}/tuneblas.1)
    install(DIRECTORY ${pages} TYPE MAN OPTIONAL COMPONENT manual)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tuneblas COMPONENT manual)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tuneblas USE_SOURCE_PERMISSIONS COMPONENT manual
    PATTERN __pycache__ EXCLUDE)
