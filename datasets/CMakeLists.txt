deephinge_module(datasets PUBLIC deephinge::project PRIVATE TBB::tbb)
target_include_directories(deephinge_datasets PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# `reproduce` carries its model file within the program, so that it also works when installed.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mnist-addition/noisy-addition.yaml)
file(READ mnist-addition/noisy-addition.yaml model)
file(CONFIGURE OUTPUT embedded/noisy_addition.inc CONTENT "R\"yaml(@model@)yaml\"" @ONLY)
target_include_directories(deephinge_datasets PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_link_libraries(deephinge_datasets PRIVATE nlohmann_json::nlohmann_json)
