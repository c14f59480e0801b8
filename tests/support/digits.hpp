// A stand-in for MNIST that tests can make themselves: each digit is a noisy pattern that a small network learns at
// once.
#pragma once

#include "deephinge/base/random.hpp"
#include "support/files.hpp"

namespace deephinge::test {

/// Writes the four IDX files, of 28 by 28 images, in the scratch folder's "digits", and returns that folder.
inline std::filesystem::path write_digits(const Scratch& scratch, std::size_t train = 600, std::size_t test = 200) {
  constexpr std::size_t kSide = 28;
  const auto big_endian = [](std::size_t number) {
    return std::string{char(number >> 24), char(number >> 16), char(number >> 8), char(number)};
  };
  for (const auto& [part, count] : {std::pair<std::string, std::size_t>("train", train), {"t10k", test}}) {
    Random random(count + part.size());
    std::string images = big_endian(0x803) + big_endian(count) + big_endian(kSide) + big_endian(kSide);
    std::string labels = big_endian(0x801) + big_endian(count);
    for (std::size_t image = 0; image < count; ++image) {
      const std::size_t digit = image % 10;
      labels += static_cast<char>(digit);
      for (std::size_t pixel = 0; pixel < kSide * kSide; ++pixel) {
        const std::size_t patch = pixel / kSide / 7 * 4 + pixel % kSide / 7;
        images += static_cast<char>((patch == digit || patch == 10 + digit % 6 ? 190 : 0) + random.below(64));
      }
    }
    scratch.write("digits/" + part + "-images-idx3-ubyte", images);
    scratch.write("digits/" + part + "-labels-idx1-ubyte", labels);
  }
  return scratch / "digits";
}

}  // namespace deephinge::test
