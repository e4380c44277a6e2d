# What each system's compiler and linker need, for our code and for the dependencies that are built in.
# It sets system_libraries, and `origin`, which in a run path stands for the folder of the file that has it.
set(origin $ORIGIN)
set(system_libraries OpenCL::OpenCL)

if(WIN32)
    set(CMAKE_SHARED_LIBRARY_PREFIX "")
    add_compile_definitions(_WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
    list(APPEND system_libraries advapi32)
else()
    find_package(Threads REQUIRED)
    add_compile_definitions(_FILE_OFFSET_BITS=64)
    list(APPEND system_libraries Threads::Threads m)
endif()

if(MSVC)
    add_compile_options(/utf-8 $<$<COMPILE_LANG_AND_ID:C,MSVC>:/experimental:c11atomics>)
elseif(MINGW)
    # A DLL or a program then needs none of the compiler's own DLLs beside it.
    add_link_options(-static)
elseif(APPLE)
    set(origin @loader_path)
    add_compile_definitions(CL_SILENCE_DEPRECATION)
endif()
