find_package(GTest REQUIRED)
include(GoogleTest)

set(test_properties TIMEOUT 300)
if(DEEPHINGE_SANITIZE)
  # Open MPI leaks from plug-ins that it has unloaded by the exit, so no suppression can name them. Leaks are therefore
  # looked for only in the processes that mpirun did not start.
  set(test_properties TIMEOUT 1800
      ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp:print_suppressions=0
      ENVIRONMENT_MODIFICATION OMPI_MCA_mca_base_env_list=set:LSAN_OPTIONS=detect_leaks=0)
endif()

# tests/NAME/*.cpp become the program NAME_tests, compiled as one unit so that GoogleTest is parsed once.
function(deephinge_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON)
  target_compile_options(${name}_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name}_tests PRIVATE DEEPHINGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main TBB::tbb)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES ${test_properties})
endfunction()

foreach(module base rules data solve ground neural mpi learn project)
  deephinge_tests(${module} deephinge::${module})
endforeach()

# These run the program itself, as users do.
foreach(suite training cluster psl features experiments tasks)
  deephinge_tests(${suite} deephinge::datasets nlohmann_json::nlohmann_json)
  add_dependencies(${suite}_tests deephinge)
  target_compile_definitions(${suite}_tests PRIVATE DEEPHINGE_PROGRAM="$<TARGET_FILE:deephinge>"
                                                    DEEPHINGE_MPIRUN="${MPIEXEC_EXECUTABLE}")
endforeach()

add_subdirectory(docs)
