deephinge_module(project PUBLIC deephinge::learn PRIVATE yaml-cpp nlohmann_json::nlohmann_json TBB::tbb)
