# The shared HDF5 brings in thirty libraries for cloud storage, whose loading is half of a small model's whole run. So
# programs of this build take HDF5's archive first, which leaves the shared library unused.
list(GET HDF5_C_LIBRARIES 0 shared_hdf5)
cmake_path(REPLACE_EXTENSION shared_hdf5 .a OUTPUT_VARIABLE hdf5_archive)
if(EXISTS ${hdf5_archive})
  set(hdf5_first "$<BUILD_INTERFACE:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${hdf5_archive}>>")
endif()

deephinge_module(data
  PUBLIC deephinge::rules absl::flat_hash_map
  PRIVATE absl::strings ${hdf5_first} HDF5::HDF5 ${STB_LIBRARY} TBB::tbb ZLIB::ZLIB)
