#include "deephinge/data/packed_numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

namespace deephinge::data {
namespace {

float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 == 0 ? size : -size;
}

float from_brain_float(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

template <class Stored, class Convert = std::identity>
std::vector<float> unpack_as(std::string_view packed, std::endian order, Convert convert = {}) {
  std::vector<float> numbers(packed.size() / sizeof(Stored));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::array<char, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), &packed[i * sizeof(Stored)], sizeof(Stored));
    if (order != std::endian::native) std::ranges::reverse(bytes);
    numbers[i] = static_cast<float>(convert(std::bit_cast<Stored>(bytes)));
  }
  return numbers;
}

template <class Signed>
std::vector<float> unpack_whole(std::string_view packed, NumberType type) {
  return type.kind == NumberType::Kind::integer ? unpack_as<Signed>(packed, type.order)
                                                : unpack_as<std::make_unsigned_t<Signed>>(packed, type.order);
}

}  // namespace

std::vector<float> unpack_numbers(std::string_view packed, NumberType type) {
  if (type.kind == NumberType::Kind::brain_float) return unpack_as<std::uint16_t>(packed, type.order, from_brain_float);
  const bool real = type.kind == NumberType::Kind::real;
  switch (type.bytes) {
    case 1:
      return unpack_whole<std::int8_t>(packed, type);
    case 2:
      return real ? unpack_as<std::uint16_t>(packed, type.order, from_half) : unpack_whole<std::int16_t>(packed, type);
    case 4:
      return real ? unpack_as<float>(packed, type.order) : unpack_whole<std::int32_t>(packed, type);
    default:
      return real ? unpack_as<double>(packed, type.order) : unpack_whole<std::int64_t>(packed, type);
  }
}

}  // namespace deephinge::data
