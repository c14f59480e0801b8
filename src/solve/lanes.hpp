// Numbers for one row, or for two rows side by side in a vector register, which every 64-bit processor has.
#pragma once

#include <cstddef>
#include <type_traits>

namespace deephinge::solve {

/// Arithmetic, comparisons and `?:` work on each lane.
using Pair [[gnu::vector_size(2 * sizeof(double))]] = double;

template <class Number>
constexpr std::size_t lanes = std::is_same_v<Number, double> ? 1 : 2;

/// The number whose lanes are read(lane).
template <class Number, class Read>
[[gnu::always_inline]] inline Number gather(const Read& read) {
  if constexpr (lanes<Number> == 1) {
    return read(0);
  } else {
    return Number{read(0), read(1)};
  }
}

inline double lane_of(double number, std::size_t /*lane*/) { return number; }
inline double lane_of(Pair number, std::size_t lane) { return number[lane]; }

/// The value in the lanes where a = b, and 0 in the others. Only for vectors does GCC use a mask and no flags.
inline Pair where_equal(Pair a, Pair b, Pair value) { return a == b ? value : Pair{}; }
inline double where_equal(double a, double b, double value) {
  return where_equal(Pair{a, a}, Pair{b, b}, Pair{value, value})[0];
}

template <class Number = double>
Number clip(std::type_identity_t<Number> value, std::type_identity_t<Number> low, std::type_identity_t<Number> high) {
  const Number raised = value > low ? value : low;
  return raised < high ? raised : high;
}

}  // namespace deephinge::solve
