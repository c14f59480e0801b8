// Sums of real numbers that come out the same in any order, on any threads and ranks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "deephinge/base/error.hpp"

namespace deephinge::learn {

/// A view of integers as sums. Each sum is three digits in base 2^32, the last two after the point, which are added
/// separately and carried only when read. So 2^31 terms fit, each exact to 2^-64.
class ExactSums {
 public:
  static constexpr std::size_t kDigits = 3;

  explicit ExactSums(std::span<std::int64_t> digits) : digits_(digits) {}

  void add(std::size_t sum, double term) const {
    if (term == 0) return;
    if (!(std::abs(term) < 0x1p56)) {
      throw SolveError("the loss or energy is {}; lower the learning rate or the weights", term);
    }
    for (std::size_t place = 0; place < kDigits; ++place) {
      const auto digit = static_cast<std::int64_t>(term);
      digits_[sum * kDigits + place] += digit;
      term = (term - static_cast<double>(digit)) * 0x1p32;
    }
  }

  double operator[](std::size_t sum) const {
    double value = 0;
    for (std::size_t place = kDigits; place-- > 0;) {
      value = value * 0x1p-32 + static_cast<double>(digits_[sum * kDigits + place]);
    }
    return value;
  }

 private:
  std::span<std::int64_t> digits_;
};

}  // namespace deephinge::learn
