// Random numbers that are a function of a key, so that they do not depend on which thread or rank draws them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace deephinge {

/// A new key from a key and a number, such as a step or an example.
std::uint64_t derive_key(std::uint64_t key, std::uint64_t number);

/// The Philox stream of one key.
class Random {
 public:
  explicit Random(std::uint64_t key) : key_(key) {}

  std::uint64_t bits() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  /// Uniform, strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Uniform on 0 .. count − 1, with a bias below count / 2^64.
  std::size_t below(std::size_t count) { return bits() % count; }

  /// Unlike std::shuffle, gives the same order with every standard library.
  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  void refill();

  std::uint64_t key_;
  std::uint64_t counter_ = 0;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = block_.size();
};

}  // namespace deephinge
