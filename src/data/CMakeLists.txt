deephinge_module(data PUBLIC deephinge::rules absl::flat_hash_map PRIVATE HDF5::HDF5 TBB::tbb ZLIB::ZLIB)
