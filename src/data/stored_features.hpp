// Reads some rows of the features in a dataset.
#pragma once

#include "deephinge/data/features.hpp"
#include "deephinge/data/hdf5.hpp"

namespace deephinge::data {

/// `rows` ascend. They are read in runs, so that little is held beyond the result.
Features read_stored_features(const Hdf5File& file, const std::string& path, std::span<const std::uint32_t> rows);

/// Entries `begin` to `end`, both included, of an array of offsets, less the first of them, which is returned too.
std::pair<std::uint64_t, std::vector<std::uint64_t>> read_offsets(const Hdf5File& file, const std::string& path,
                                                                  std::size_t begin, std::size_t end,
                                                                  std::uint64_t limit);

}  // namespace deephinge::data
