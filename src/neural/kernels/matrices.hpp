// Transposes, and sums over the rows or columns of a matrix.

namespace deephinge::neural::HWY_NAMESPACE {

/// The floats of the 128-bit blocks within which vectors interleave.
constexpr std::size_t block_lanes = std::min<std::size_t>(lanes, 4);

/// Block b of the vector comes from row b · block_lanes.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, Strided<const T> from) {
  if constexpr (hn::MaxLanes(Tag()) > block_lanes) {
    constexpr hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, from.from(hn::MaxLanes(half))), load_blocks(half, from));
  } else {
    return hn::LoadU(tag, from.data);
  }
}

/// Transposes a row for each lane of `tag`, by a block of columns. Each round of interleaving moves a bit of the index.
template <class Tag, class T>
HWY_INLINE void transpose_tile(Tag tag, Strided<const T> from, Strided<T> to) {
  constexpr std::size_t side = std::min(hn::MaxLanes(Tag()), block_lanes);
  hn::Vec<Tag> rows[side];
  for (std::size_t i = 0; i < side; ++i) rows[i] = load_blocks(tag, from.from(i));
  if constexpr (side > 1) {
    for (std::size_t round = 1; round < side; round *= 2) {
      hn::Vec<Tag> mixed[side];
      for (std::size_t i = 0; i < side / 2; ++i) {
        mixed[2 * i] = InterleaveLower(tag, rows[i], rows[i + side / 2]);
        mixed[2 * i + 1] = InterleaveUpper(tag, rows[i], rows[i + side / 2]);
      }
      for (std::size_t i = 0; i < side; ++i) rows[i] = mixed[i];
    }
  }
  for (std::size_t i = 0; i < side; ++i) hn::StoreU(rows[i], tag, to[i]);
}

template <class T>
void transpose(Strided<const T> from, std::size_t rows, std::size_t columns, Strided<T> to) {
  std::size_t row = 0;
  const auto take_bands = [&](auto tag) HWY_ATTR {
    constexpr std::size_t height = hn::MaxLanes(decltype(tag)());
    constexpr std::size_t width = std::min(height, block_lanes);
    for (; row + height <= rows && width <= columns; row += height) {
      for (std::size_t next = 0; next < columns; next += width) {
        const std::size_t column = std::min(next, columns - width);  // The last tile may overlap the one before.
        transpose_tile(tag, from.from(row, column), to.from(column, row));
      }
    }
  };
  take_bands(hn::CappedTag<T, lanes>());
  take_bands(hn::CappedTag<T, block_lanes>());
  take_bands(hn::CappedTag<T, 1>());
}

void dot_rows(ConstMatrix matrix, std::size_t rows, std::size_t columns, const float* factors, float* result) {
  // Several rows at a time give independent sums.
  constexpr std::size_t together = 4;
  const std::size_t whole = columns / lanes * lanes;
  for (std::size_t first = 0; first < rows; first += together) {
    const float* lines[together];
    Vector sums[together];
    for (std::size_t i = 0; i < together; ++i) {
      lines[i] = matrix[std::min(first + i, rows - 1)];
      sums[i] = splat(0);
    }
    for (std::size_t column = 0; column < whole; column += lanes) {
      const Vector factor = load(factors + column);
      for (std::size_t i = 0; i < together; ++i) sums[i] = hn::MulAdd(load(lines[i] + column), factor, sums[i]);
    }
    for (std::size_t i = 0; i < together; ++i) {
      const float sum = hn::GetLane(hn::SumOfLanes(floats, sums[i]));
      result[std::min(first + i, rows - 1)] =
          std::inner_product(lines[i] + whole, lines[i] + columns, factors + whole, sum);
    }
  }
}

void add_rows(ConstMatrix matrix, std::size_t rows, std::size_t columns, float* sum) {
  // Short runs of rows stay in the cache from one column to the next, and their sums overlap in time.
  constexpr std::size_t run = 16;
  for (std::size_t first = 0; first < rows; first += run) {
    const std::size_t end = std::min(first + run, rows);
    for (std::size_t column = 0; column < columns; column += lanes) {
      Vector part = splat(0);
      for (std::size_t row = first; row < end; ++row) part += load(matrix[row] + column);
      store(load(sum + column) + part, sum + column);
    }
  }
}

}  // namespace deephinge::neural::HWY_NAMESPACE
