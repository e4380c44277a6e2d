# The replacement for CLBlast: TuneBLAS::clblast, and the same code under CLBlast's own names.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# The folder that stands in for an installed CLBlast. Its files find each other by relative paths.
set(stand_in ${PROJECT_BINARY_DIR}/lib/tuneblas/clblast)
set(stand_in ${stand_in} PARENT_SCOPE)

file(GLOB generator CONFIGURE_DEPENDS *.py ../*.py)
set(generated ${stand_in}/include/clblast.h ${stand_in}/include/clblast_c.h ${CMAKE_CURRENT_BINARY_DIR}/routines.cpp)
foreach(output IN LISTS generated)
    cmake_path(GET output FILENAME name)
    add_custom_command(OUTPUT ${output}
        COMMAND Python3::Interpreter -B -m bindings.clblast.generate ${name} > ${output}
        DEPENDS ${name}.in ${generator} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Generating ${name}" VERBATIM)
endforeach()
configure_file(clblast_half.h ${stand_in}/include/clblast_half.h COPYONLY)

tuneblas_find(sources *.cpp)
add_library(tuneblas_clblast_code OBJECT ${sources} ${generated})
target_include_directories(tuneblas_clblast_code PRIVATE ${stand_in}/include)
target_link_libraries(tuneblas_clblast_code PRIVATE tuneblas_flags)

set(prefix lib)
if(WIN32)
    set(prefix "")
endif()

# drop_in(TARGET LIBRARY PATH): a shared library that finds libtuneblas at this path from itself,
# so that naming one file is enough wherever they lie.
function(drop_in target library path)
    add_library(${target} SHARED $<TARGET_OBJECTS:tuneblas_clblast_code>)
    target_link_libraries(${target} PRIVATE ${library} ${system_libraries} PUBLIC OpenCL::OpenCL)
    set_target_properties(${target} PROPERTIES PREFIX "${prefix}" INSTALL_RPATH ${origin}${path} BUILD_WITH_INSTALL_RPATH ON)
    tuneblas_export_only(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        target_link_options(${target} PRIVATE LINKER:--as-needed,-Bsymbolic-functions)
    endif()
endfunction()

drop_in(tuneblas_clblast tuneblas "")
set_target_properties(tuneblas_clblast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME clblast)
target_include_directories(tuneblas_clblast INTERFACE
    $<BUILD_INTERFACE:${stand_in}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/tuneblas/clblast/include>)
add_library(TuneBLAS::clblast ALIAS tuneblas_clblast)

# A DLL has no run path, so clblast.dll holds the whole library, and can replace CLBlast's as one file.
drop_in(tuneblas_stand_in $<IF:$<BOOL:${WIN32}>,tuneblas_static,tuneblas> /../../..)
set_target_properties(tuneblas_stand_in PROPERTIES SOVERSION 1)
set_source_files_properties(${static_objects} PROPERTIES GENERATED ON)
add_library(tuneblas_stand_in_static STATIC $<TARGET_OBJECTS:tuneblas_clblast_code> ${static_objects})
add_dependencies(tuneblas_stand_in_static tuneblas_static)
# $<1:...> keeps Visual Studio and Xcode from adding a folder for each kind of build.
set_target_properties(tuneblas_stand_in tuneblas_stand_in_static PROPERTIES OUTPUT_NAME clblast
    LIBRARY_OUTPUT_DIRECTORY $<1:${stand_in}/lib> ARCHIVE_OUTPUT_DIRECTORY $<1:${stand_in}/lib>
    RUNTIME_OUTPUT_DIRECTORY $<1:${stand_in}/bin>)
if(MSVC)
    set_target_properties(tuneblas_stand_in_static PROPERTIES OUTPUT_NAME clblast_static)
endif()
add_custom_target(tuneblas_stand_in_folder)
add_dependencies(tuneblas_stand_in_folder tuneblas_stand_in tuneblas_stand_in_static)

# Its files for pkg-config and CMake state the version of CLBlast whose interface it has.
file(STRINGS generate.py clblast_version REGEX "^VERSION = ")
string(REGEX MATCHALL "[0-9]+" clblast_version "${clblast_version}")
list(JOIN clblast_version . clblast_version)
set(shared_name $<TARGET_SONAME_FILE_NAME:tuneblas_stand_in>)
if(WIN32)
    set(shared_name clblast.dll)
endif()
set(static_name $<TARGET_FILE_NAME:tuneblas_stand_in_static>)
set(static_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER static_needs INCLUDE REGEX "c\\+\\+")
list(APPEND static_needs ${static_libraries})
tuneblas_linker_flags(static_flags ${static_needs})
configure_file(${PROJECT_SOURCE_DIR}/packaging/clblast.pc.in ${stand_in}/lib/pkgconfig/clblast.pc @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/packaging/clblast-config.cmake.in clblast-config.cmake @ONLY)
file(GENERATE OUTPUT ${stand_in}/lib/cmake/CLBlast/CLBlastConfig.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/clblast-config.cmake
    CONDITION "$<OR:$<NOT:$<IN_LIST:Release,${CMAKE_CONFIGURATION_TYPES}>>,$<CONFIG:Release>>")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${stand_in}/lib/cmake/CLBlast/CLBlastConfigVersion.cmake
    VERSION ${clblast_version} COMPATIBILITY AnyNewerVersion)
