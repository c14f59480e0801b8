cmake_minimum_required(VERSION 3.22)
project(deephinge VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Distributed trainer for Deep Hinge-Loss Markov Random Fields")

option(DEEPHINGE_TESTS "Build the test suite" ON)
option(DEEPHINGE_BENCH "Build the benchmark programs" OFF)
option(DEEPHINGE_PYTHON "Build the Python package's extension module" OFF)
option(DEEPHINGE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition)
if(DEEPHINGE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

# Each module may use only those before it.
foreach(module base rules data solve ground neural mpi learn project)
  add_subdirectory(src/${module})
endforeach()
add_subdirectory(datasets)
add_subdirectory(src/cli)

# These have no inner loops, and compile much sooner so.
target_compile_options(deephinge_project PRIVATE -O1)
target_compile_options(deephinge_cli PRIVATE -O1)

include(cmake/install.cmake)
if(DEEPHINGE_PYTHON)
  add_subdirectory(python)
endif()
if(DEEPHINGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DEEPHINGE_BENCH)
  add_subdirectory(bench)
endif()
