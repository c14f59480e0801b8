deephinge_module(data
  PUBLIC deephinge::rules absl::flat_hash_map
  PRIVATE absl::strings HDF5::HDF5 ${STB_LIBRARY} TBB::tbb ZLIB::ZLIB)
