// Sums of gradients as scaled integers, which come out the same in any order.
#pragma once

#include <cstdint>
#include <span>

namespace deephinge::neural {

/// An integer n stands for n / 2^32, so a term is rounded by at most 1.2e-10 and a sum may reach ±2.1e9.
inline constexpr int fraction_bits = 32;

/// Terms must be smaller than this in magnitude. Then 4,096 of them can never overflow.
inline constexpr float term_limit = 0x1p19F;

/// Adds round(gradient · 2^fraction_bits) to `sum`. Returns false, and leaves `sum` meaningless, if a value is NaN or
/// not within term_limit.
[[nodiscard]] bool accumulate(std::span<const float> gradient, std::span<std::int64_t> sum);

/// Adds `part` to `sum`.
void add(std::span<const std::int64_t> part, std::span<std::int64_t> sum);

/// Writes the values that `sum` stands for, times `factor`.
void to_float(std::span<const std::int64_t> sum, double factor, std::span<float> gradient);

}  // namespace deephinge::neural
