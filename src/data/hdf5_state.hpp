// An open HDF5 file, and what reading and writing it have in common.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>

#include "deephinge/base/file.hpp"
#include "deephinge/data/hdf5.hpp"
#include "hdf5_handle.hpp"

namespace deephinge::data {
namespace hdf5 {

/// Far above any real array, and below what would overflow a count of bytes.
inline constexpr double kMostElements = 0x1p40;

inline hid_t native_type(Element element) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types[static_cast<std::size_t>(element)];
}

inline Handle unlocked_access(const Operation& operation) {
  auto access = operation.own(H5Pcreate(H5P_FILE_ACCESS));
  operation.check(H5Pset_file_locking(access, false, true));
  return access;
}

inline std::vector<hsize_t> dimensions_of(const Operation& operation, hid_t array) {
  const auto space = operation.own(H5Dget_space(array));
  std::vector<hsize_t> dimensions(operation.check(H5Sget_simple_extent_ndims(space)));
  operation.check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  if (std::accumulate(dimensions.begin(), dimensions.end(), 1.0, std::multiplies()) > kMostElements) {
    operation.fail("it claims more than 2^40 values");
  }
  return dimensions;
}

template <class Range>
std::size_t product(const Range& sizes, std::size_t skip = 0) {
  return std::accumulate(sizes.begin() + std::min(skip, sizes.size()), sizes.end(), std::size_t{1}, std::multiplies());
}

/// The spaces, in memory and in the file, of `count` elements from row `begin`.
inline std::pair<Handle, Handle> select_rows(const Operation& operation, hid_t array, std::size_t begin,
                                             std::size_t count) {
  auto dimensions = dimensions_of(operation, array);
  const std::size_t width = product(dimensions, 1);
  if (dimensions.empty() || width == 0 || count % width != 0 || begin > dimensions[0] ||
      count / width > dimensions[0] - begin) {
    operation.fail("it has fewer rows or other columns than the rest of the file says");
  }
  std::vector<hsize_t> start(dimensions.size());
  start[0] = begin;
  dimensions[0] = count / width;
  auto space = operation.own(H5Dget_space(array));
  operation.check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, dimensions.data(), nullptr));
  return {operation.own(H5Screate_simple(static_cast<int>(dimensions.size()), dimensions.data(), nullptr)),
          std::move(space)};
}

/// Empty if the file does not say.
std::string format_of(const Operation& operation, hid_t file);

}  // namespace hdf5

struct Hdf5File::State {
  std::filesystem::path path;
  std::optional<AtomicFile> destination;
  hdf5::Handle file;
  std::map<std::string, hdf5::Handle> arrays;  ///< Kept open, and with them their caches of chunks.

  ~State() {
    const auto lock = hdf5::lock_library();
    arrays.clear();
    file = {};
  }

  hdf5::Operation start(const std::string& name = "") const {
    return hdf5::Operation(
        fmt::format("{}: cannot {}{}{}", path.string(), destination ? "write" : "read", name.empty() ? "" : " ", name));
  }

  hid_t array(const hdf5::Operation& operation, const std::string& name) {
    if (!arrays.contains(name)) arrays[name] = operation.own(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    return arrays[name];
  }

  /// Adds rows of the extent `row` to an array, which the first call makes.
  void append(const hdf5::Operation& operation, const std::string& name, hid_t type, const Extent& row,
              const void* values, std::size_t count);
};

}  // namespace deephinge::data
