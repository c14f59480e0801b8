// Numbers as binary files store them.
#pragma once

#include <bit>
#include <string_view>
#include <vector>

namespace deephinge::data {

struct NumberType {
  enum class Kind { natural, integer, real, brain_float };
  Kind kind = Kind::real;
  std::size_t bytes = 4;  ///< 1, 2, 4 or 8; a real has at least 2, and a brain float 2.
  std::endian order = std::endian::little;
};

/// Each number as the nearest float.
std::vector<float> unpack_numbers(std::string_view packed, NumberType type);

}  // namespace deephinge::data
