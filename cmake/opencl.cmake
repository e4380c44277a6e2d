# Defines OpenCL::OpenCL. A driver brings the loader that programs run with, but not always one to link with, and a
# cross build has none. Then we link with an empty library that has the loader's name and functions.
# A project that includes ours may have the target already, as it does if it builds Khronos's loader.
if(TARGET OpenCL::OpenCL)
    return()
endif()
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    return()
endif()
if(NOT OpenCL_INCLUDE_DIR)
    message(FATAL_ERROR "CL/cl.h was not found. Install the OpenCL headers, or set TUNEBLAS_FETCH_DEPENDENCIES=ON.")
endif()

file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h functions REGEX "^cl[A-Za-z0-9]+ *\\(")
list(JOIN functions " " functions)
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+ *\\(" functions "${functions}")
list(TRANSFORM functions REPLACE "(.+)\\(" "void \\1(void) {}\n")
string(CONCAT functions ${functions})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/opencl_stub.c CONTENT "${functions}")

# The file's name differs from its soname, so a program with this folder in its run path still loads the real one.
set(stub ${PROJECT_BINARY_DIR}/opencl_stub)
add_library(tuneblas_opencl_stub SHARED ${PROJECT_BINARY_DIR}/generated/opencl_stub.c)
set_target_properties(tuneblas_opencl_stub PROPERTIES OUTPUT_NAME OpenCL NO_SONAME ON
    LIBRARY_OUTPUT_DIRECTORY ${stub} RUNTIME_OUTPUT_DIRECTORY ${stub})
if(WIN32)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
        message(FATAL_ERROR "32-bit Windows needs the OpenCL.lib of an SDK. Set OpenCL_LIBRARY to its path.")
    endif()
    set_target_properties(tuneblas_opencl_stub PROPERTIES PREFIX "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
elseif(APPLE)
    target_link_options(tuneblas_opencl_stub PRIVATE
        LINKER:-install_name,/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL)
    file(CONFIGURE OUTPUT ${stub}/include/OpenCL/opencl.h CONTENT "#include <CL/opencl.h>\n")
    list(APPEND OpenCL_INCLUDE_DIR ${stub}/include)
elseif(ANDROID)
    set_target_properties(tuneblas_opencl_stub PROPERTIES OUTPUT_NAME OpenCL_stub)
    target_link_options(tuneblas_opencl_stub PRIVATE LINKER:-soname,libOpenCL.so)
else()
    target_link_options(tuneblas_opencl_stub PRIVATE LINKER:-soname,libOpenCL.so.1)
endif()

add_library(OpenCL::OpenCL INTERFACE IMPORTED)
target_include_directories(OpenCL::OpenCL INTERFACE ${OpenCL_INCLUDE_DIR})
target_link_libraries(OpenCL::OpenCL INTERFACE tuneblas_opencl_stub)
