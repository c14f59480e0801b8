// The vocabulary that the kernels share.

namespace deephinge::neural::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, widest_vector>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;

constexpr Floats floats;
constexpr Integers integers;
constexpr std::size_t lanes = hn::MaxLanes(floats);
/// For what would not fill more. Some processors take a whole vector in two steps, and half of one crosses fewer cache
/// lines.
constexpr hn::CappedTag<float, divide_up(lanes, 2)> half_floats;

HWY_INLINE Vector load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Vector vector, float* to) { hn::StoreU(vector, floats, to); }
HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }

/// Stops the compiler from taking the sum that made an address apart again, which leaves inner loops short of
/// registers.
template <class T>
HWY_INLINE T* opaque(T* address) {
  asm("" : "+r"(address));
  return address;
}

/// The lanes of the vector at `first` that lie within a row of `count`.
HWY_INLINE auto within(std::size_t first, std::size_t count) {
  return hn::FirstN(floats, std::min(lanes, count - first));
}

constexpr std::size_t mask_bits = 64;

/// A bit for each of 1 to 64 values that is not zero. Those from i on, a multiple of the lanes, are at address(i).
/// Zeros come at random, so a loop over such bits is much faster than a branch on each value.
template <class Address>
HWY_INLINE std::uint64_t nonzero_bits(std::size_t count, const Address& address) {
  std::uint64_t zeros = 0;
  for (std::size_t i = 0; i < count; i += lanes) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(floats, load(address(i)) == splat(0), reinterpret_cast<std::uint8_t*>(&bits));
    zeros |= bits << i;
  }
  return ~zeros & (~std::uint64_t{0} >> (mask_bits - count));
}

/// Visits the bits that are set, in rising order or by leaps: each time the first that is left from `Leap` places
/// further on, counted round the end.
template <int Leap = 0, class Visit>
HWY_INLINE void for_each_bit(std::uint64_t bits, const Visit& visit) {
  for (std::size_t origin = 0; bits != 0;) {
    const std::size_t bit = hwy::Num0BitsBelowLS1Bit_Nonzero64(bits);
    visit(Leap == 0 ? bit : (origin + bit) % mask_bits);
    bits &= bits - 1;
    if constexpr (Leap != 0) {
      bits = std::rotr(bits, static_cast<int>(bit) + Leap);
      origin += bit + Leap;
    }
  }
}

/// Calls body(tag, i) on whole vectors and then on single lanes, so that it touches exactly `count` values.
template <class T, class Body>
HWY_INLINE void for_exactly(std::size_t count, const Body& body) {
  constexpr hn::ScalableTag<T> whole;
  std::size_t i = 0;
  for (; i + hn::Lanes(whole) <= count; i += hn::Lanes(whole)) body(whole, i);
  for (; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
}

/// Calls visit(cell, i, j) on a tile, unrolled so that the tile can be registers.
template <class Cell, std::size_t Height, std::size_t Width, class Visit>
HWY_INLINE void for_each_cell(Cell (&tile)[Height][Width], const Visit& visit) {
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < Height; ++i) {
    HWY_UNROLL(8)
    for (std::size_t j = 0; j < Width; ++j) visit(tile[i][j], i, j);
  }
}

/// Calls `body` with min(count, Limit) as a compile-time constant, so that an array of that size can be registers.
template <std::size_t Limit, class Body>
HWY_INLINE void with_constant(std::size_t count, const Body& body) {
  if constexpr (Limit > 1) {
    if (count < Limit) return with_constant<Limit - 1>(count, body);
  }
  body(std::integral_constant<std::size_t, Limit>());
}

}  // namespace deephinge::neural::HWY_NAMESPACE
