# find_package(deephinge) gives the target deephinge::deephinge, and one for each module, such as deephinge::solve.
include(CMakeFindDependencyMacro)

enable_language(C)  # HDF5 is found by compiling a C program.
set(MPI_CXX_SKIP_MPICXX ON)
find_dependency(absl)
find_dependency(fmt)
find_dependency(HDF5 COMPONENTS C)
find_dependency(hwy)
find_dependency(MPI COMPONENTS CXX)
find_dependency(TBB)
find_dependency(yaml-cpp)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/deephinge-targets.cmake)
