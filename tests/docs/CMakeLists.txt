find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

# Pages that build against the installed library need the compiler and the flags that it was built with.
get_directory_property(link_options LINK_OPTIONS)
string(JOIN " " link_flags ${CMAKE_EXE_LINKER_FLAGS} ${link_options})

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  add_test(NAME docs.${name}
           COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py --build ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(docs.${name} PROPERTIES ${test_properties}
                       ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${link_flags}")
  if(DEEPHINGE_PYTHON)
    set_property(TEST docs.${name} APPEND PROPERTY ENVIRONMENT
                 PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
  endif()
endforeach()
