// A random order, for a preparer to draw from.
#pragma once

#include <numeric>
#include <vector>

#include "deephinge/base/random.hpp"

namespace deephinge::datasets {

/// The numbers from 0 to count − 1.
inline std::vector<std::uint32_t> shuffled_numbers(std::size_t count, Random& random) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  random.shuffle(std::span(numbers));
  return numbers;
}

}  // namespace deephinge::datasets
