# What `cmake --install` and CPack deliver. A wheel installs only what python/ lists.
if(SKBUILD)
  return()
endif()
include(CMakePackageConfigHelpers)

install(TARGETS deephinge RUNTIME COMPONENT program)
install(DIRECTORY datasets/ DESTINATION ${CMAKE_INSTALL_DATADIR}/deephinge COMPONENT program
        FILES_MATCHING PATTERN "*.yaml" PATTERN "mnist" EXCLUDE PATTERN "include" EXCLUDE)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)

add_library(deephinge_library INTERFACE)
add_library(deephinge::deephinge ALIAS deephinge_library)
set_target_properties(deephinge_library PROPERTIES EXPORT_NAME deephinge)
target_link_libraries(deephinge_library INTERFACE deephinge::cli)

foreach(module base rules data solve ground neural mpi learn project datasets cli)
  # Libraries that are only headers have been compiled in, so users need not have them.
  get_target_property(libraries deephinge_${module} INTERFACE_LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "Eigen3|nlohmann_json|pegtl")
  set_target_properties(deephinge_${module} PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
  install(TARGETS deephinge_${module} EXPORT deephinge ARCHIVE COMPONENT library)
endforeach()
install(TARGETS deephinge_library EXPORT deephinge)
install(DIRECTORY include/deephinge datasets/include/deephinge TYPE INCLUDE COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/deephinge)
write_basic_package_version_file(deephinge-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT deephinge NAMESPACE deephinge:: FILE deephinge-targets.cmake DESTINATION ${package_folder}
        COMPONENT library)
install(FILES cmake/deephinge-config.cmake ${PROJECT_BINARY_DIR}/deephinge-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

# Two packages, so that the program does not bring in a compiler's worth of headers.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The deephinge authors" CACHE STRING "The Debian packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME deephinge)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, its model files and its manual.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libdeephinge-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "deephinge (= ${PROJECT_VERSION})" libabsl-dev libfmt-dev
       libhdf5-dev libhwy-dev libopenmpi-dev libstb-dev libtbb-dev libyaml-cpp-dev zlib1g-dev)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ headers, the static libraries and the CMake package.")
include(CPack)
