# deephinge_module(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Builds the current folder's sources into the static library deephinge::NAME.
function(deephinge_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(deephinge_${name} STATIC ${sources})
  add_library(deephinge::${name} ALIAS deephinge_${name})
  set_target_properties(deephinge_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(deephinge_${name} PUBLIC cxx_std_20)
  target_include_directories(deephinge_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(deephinge_${name} ${ARGN})
endfunction()
