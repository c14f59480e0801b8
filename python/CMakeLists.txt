find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/deephinge)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
set(CMAKE_UNITY_BUILD OFF)  # For nanobind's own sources.
nanobind_add_module(deephinge_python NB_SUPPRESS_WARNINGS PROTECT_STACK NOMINSIZE ${sources})
target_link_libraries(deephinge_python PRIVATE deephinge::cli)
target_compile_definitions(deephinge_python PRIVATE DEEPHINGE_VERSION="${PROJECT_VERSION}")
target_compile_options(deephinge_python PRIVATE ${light_optimisation})
# Other extensions may hold other versions of the same libraries' inline code, so none of ours is exported.
target_link_options(deephinge_python PRIVATE LINKER:--exclude-libs,ALL)
# One unit, so that nanobind is parsed once.
set_target_properties(deephinge_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON)

if(SKBUILD)
  install(TARGETS deephinge_python LIBRARY DESTINATION deephinge COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/datasets DESTINATION deephinge COMPONENT python
          FILES_MATCHING PATTERN *.yaml)
  return()
endif()

# With these links, this folder of the build on PYTHONPATH is the whole package.
file(GLOB files CONFIGURE_DEPENDS deephinge/*.py deephinge/*.pyi deephinge/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files} ${PROJECT_SOURCE_DIR}/datasets)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(DEEPHINGE_TESTS)
  enable_testing()
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python PROPERTIES TIMEOUT 300
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};DEEPHINGE_MPIRUN=${MPIEXEC_EXECUTABLE}")
endif()
