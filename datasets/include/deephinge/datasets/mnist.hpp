// MNIST, or any set of labelled images in its IDX files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "deephinge/data/features.hpp"

namespace deephinge::datasets {

inline constexpr int kDigits = 10;

struct Images {
  data::Features pixels;
  std::vector<std::uint8_t> labels;  ///< From 0 to 9.

  std::size_t size() const { return labels.size(); }
};

struct Mnist {
  Images train;
  Images test;
};

/// Reads the four files, gzipped or not, from a folder or from MNIST/raw in it, where torchvision puts them.
Mnist read_mnist(const std::filesystem::path& folder);

}  // namespace deephinge::datasets
