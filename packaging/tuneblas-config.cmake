# Defines TuneBLAS::tuneblas, TuneBLAS::static and, if the drop-in is installed, TuneBLAS::clblast.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/tuneblas-targets.cmake")
