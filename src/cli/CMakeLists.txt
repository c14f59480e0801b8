deephinge_module(cli PUBLIC deephinge::datasets)

add_executable(deephinge ${PROJECT_SOURCE_DIR}/src/main.cpp)
target_link_libraries(deephinge PRIVATE deephinge::cli)
target_compile_definitions(deephinge_cli PRIVATE DEEPHINGE_VERSION="${PROJECT_VERSION}")
set_target_properties(deephinge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# One unit, so that CLI11 is compiled once.
set_target_properties(deephinge_cli PROPERTIES UNITY_BUILD ON)
