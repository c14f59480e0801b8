// Memory that vector loops may overrun.
#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace deephinge::neural {

/// The floats in the widest vector, and in a cache line.
inline constexpr std::size_t widest_vector = 16;

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit; }
constexpr std::size_t round_up(std::size_t count, std::size_t unit) { return divide_up(count, unit) * unit; }

/// An aligned array with a spare vector at its end. Lanes past the data hold anything and never reach a result.
template <class T>
class Buffer {
 public:
  /// Room for `count` values. The content is lost if the buffer has to grow.
  T* reserve(std::size_t count) {
    if (count + widest_vector > capacity_) {
      capacity_ = 0;
      values_ = hwy::AllocateAligned<T>(count + widest_vector);
      if (!values_) throw std::bad_alloc();
      capacity_ = count + widest_vector;
      std::fill_n(data(), capacity_, T{});
    }
    return data();
  }

  T* zeros(std::size_t count) {
    std::fill_n(reserve(count), count, T{});
    return data();
  }

  T* data() const { return values_.get(); }

 private:
  hwy::AlignedFreeUniquePtr<T[]> values_;
  std::size_t capacity_ = 0;
};

/// A view of a row-major matrix.
template <class T>
struct Strided {
  T* data = nullptr;
  std::size_t pitch = 0;  ///< From one row to the next.

  T* operator[](std::size_t row) const { return data + row * pitch; }
  Strided from(std::size_t row, std::size_t column = 0) const { return {(*this)[row] + column, pitch}; }
  operator Strided<const T>() const { return {data, pitch}; }
};

using Matrix = Strided<float>;
using ConstMatrix = Strided<const float>;

/// Whole cache lines, and an odd number of them, so that the values of a column fall in different cache sets.
constexpr std::size_t pitch_for(std::size_t columns) { return (divide_up(columns, widest_vector) | 1) * widest_vector; }

template <class T>
Strided<T> reserve_matrix(Buffer<T>& buffer, std::size_t rows, std::size_t columns) {
  return {buffer.reserve(rows * pitch_for(columns)), pitch_for(columns)};
}

/// Touches nothing outside the rows and columns given.
inline void copy_matrix(ConstMatrix from, std::size_t rows, std::size_t columns, Matrix to) {
  if (from.pitch == columns && to.pitch == columns) {
    std::copy_n(from.data, rows * columns, to.data);
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) std::copy_n(from[row], columns, to[row]);
}

}  // namespace deephinge::neural
