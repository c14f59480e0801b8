deephinge_module(project
  PUBLIC deephinge::learn
  PRIVATE absl::strings nlohmann_json::nlohmann_json TBB::tbb yaml-cpp)

find_path(STB_INCLUDE_DIR stb/stb_image_write.h REQUIRED)
target_include_directories(deephinge_project SYSTEM PRIVATE ${STB_INCLUDE_DIR})
