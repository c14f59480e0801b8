deephinge_module(project
  PUBLIC deephinge::learn
  PRIVATE absl::strings nlohmann_json::nlohmann_json TBB::tbb yaml-cpp)
