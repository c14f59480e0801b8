// Dense linear algebra. One matrix product serves dense layers and convolutions, forward and backward.

namespace deephinge::neural::HWY_NAMESPACE {

/// A tile of sums takes three quarters of the registers: 6 by 2 of 16, or 6 by 4 of 32.
constexpr std::size_t tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
constexpr std::size_t strip_width = tile_vectors * lanes;

/// Eight independent sums hide the latency of a multiply-add.
constexpr std::size_t tile_rows(std::size_t vectors) { return vectors == 1 ? 8 : 6; }

/// One tile of the result. `rows` are its offsets in `left`, and the three matrices begin at its corner.
template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void multiply_tile(const float* left, const std::size_t* rows, Offsets depth, ConstMatrix right,
                              ConstMatrix start, Matrix result) {
  const float* lines[Rows];
  Vector sums[Rows][Vectors];
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < Rows; ++i) {
    lines[i] = left + rows[i];
    // Stops the compiler from taking the sum apart again, which leaves the inner loop short of registers.
    asm("" : "+r"(lines[i]));
    for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = start.data ? load(start[i] + j * lanes) : splat(0);
  }
  const float* factors = right.data;
  for (const std::size_t offset : depth) {
    Vector factor[Vectors];
    for (std::size_t j = 0; j < Vectors; ++j) factor[j] = load(factors + j * lanes);
    factors += right.pitch;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Rows; ++i) {
      const Vector value = splat(lines[i][offset]);
      for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = hn::MulAdd(value, factor[j], sums[i][j]);
    }
  }
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < Rows; ++i) {
    for (std::size_t j = 0; j < Vectors; ++j) store(sums[i][j], result[i] + j * lanes);
  }
}

/// The tiles of some rows and one strip of columns.
struct Strip {
  std::size_t first_row;
  std::size_t end_row;
  std::size_t column;
  const float* right;
};

/// Takes as many whole tiles as there are from the top of the strip.
template <std::size_t Rows, std::size_t Vectors>
HWY_NOINLINE void multiply_strip(const Product& block, Strip& strip) {
  std::size_t row = strip.first_row;
  for (; row + Rows <= strip.end_row; row += Rows) {
    multiply_tile<Rows, Vectors>(block.left, &block.rows[row], block.depth, {strip.right, block.right.pitch},
                                 block.start.data ? block.start.from(row, strip.column) : ConstMatrix(),
                                 block.result.from(row, strip.column));
  }
  strip.first_row = row;
}

/// The strip of `right` at a column starts column · strip_scale values in.
void multiply_block(const Product& block, std::size_t strip_scale) {
  // A band of the left matrix stays in the first-level cache while the strips pass over it.
  const std::size_t band = block.columns <= strip_width ? block.rows.size() : tile_rows(tile_vectors);
  for (std::size_t row = 0; row < block.rows.size(); row += band) {
    for (std::size_t column = 0; column < block.columns; column += strip_width) {
      Strip strip{row, std::min(row + band, block.rows.size()), column, block.right.data + column * strip_scale};
      with_constant<tile_vectors>(divide_up(block.columns - column, lanes), [&](auto width) HWY_ATTR {
        constexpr std::size_t vectors = decltype(width)::value;
        while (strip.first_row < strip.end_row) {
          with_constant<tile_rows(vectors)>(strip.end_row - strip.first_row, [&](auto height) HWY_ATTR {
            multiply_strip<decltype(height)::value, vectors>(block, strip);
          });
        }
      });
    }
  }
}

/// Copies the block's right matrix strip after strip, the order in which tiles read it.
ConstMatrix pack_strips(const Product& block, Buffer<float>& scratch) {
  const std::size_t depth = block.depth.size();
  const std::size_t columns = block.columns;
  float* packed = scratch.reserve(depth * round_up(columns, strip_width));
  for (std::size_t k = 0; k < depth; ++k) {
    const float* from = block.right[k];
    for (std::size_t column = 0; column < columns; column += lanes) {
      const std::size_t inner = column % strip_width;
      store(load(from + column), packed + (column - inner) * depth + k * strip_width + inner);
    }
  }
  return {packed, strip_width};
}

void multiply(const Product& product, Buffer<float>& scratch) {
  // A block of the right matrix stays in the second-level cache while every row passes over it. With a few rows a
  // copy would cost more than it saves, and shallow blocks read the matrix in the order of memory instead.
  constexpr std::size_t block_values = 32768;
  const bool narrow = product.right.pitch <= strip_width;
  const bool pack = !narrow && product.rows.size() > 2 * tile_rows(tile_vectors);
  const std::size_t depth = product.depth.size();
  const std::size_t depth_step = divide_up(depth, divide_up(depth, pack || narrow ? 256 : 8));
  const std::size_t column_step = block_values / depth_step / strip_width * strip_width;
  for (std::size_t column = 0; column < product.columns; column += column_step) {
    Product block = product;
    block.columns = std::min(column_step, product.columns - column);
    block.result = product.result.from(0, column);
    if (product.start.data) block.start = product.start.from(0, column);
    for (std::size_t k = 0; k < depth; k += depth_step) {
      block.depth = product.depth.subspan(k, std::min(depth_step, depth - k));
      block.right = product.right.from(k, column);
      if (pack) block.right = pack_strips(block, scratch);
      multiply_block(block, pack ? block.depth.size() : 1);
      block.start = block.result;
    }
  }
}

/// Transposes a square whose side is the lanes of `tag`: each round of interleaving moves one bit of the index.
template <class Tag>
HWY_INLINE void transpose_square(Tag tag, ConstMatrix from, Matrix to) {
  constexpr std::size_t side = hn::MaxLanes(Tag());
  hn::Vec<Tag> rows[side];
  for (std::size_t i = 0; i < side; ++i) rows[i] = hn::LoadU(tag, from[i]);
#if HWY_TARGET != HWY_SCALAR
  for (std::size_t round = 1; round < side; round *= 2) {
    hn::Vec<Tag> mixed[side];
    for (std::size_t i = 0; i < side / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + side / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + side / 2]);
    }
    for (std::size_t i = 0; i < side; ++i) rows[i] = mixed[i];
  }
#endif
  for (std::size_t i = 0; i < side; ++i) hn::StoreU(rows[i], tag, to[i]);
}

void transpose(ConstMatrix from, std::size_t rows, std::size_t columns, Matrix to) {
  constexpr hn::CappedTag<float, 4> tag;
  constexpr std::size_t side = hn::MaxLanes(tag);
  const std::size_t whole_rows = rows / side * side;
  const std::size_t whole_columns = columns / side * side;
  // A band of rows fills whole cache lines of the result.
  for (std::size_t band = 0; band < whole_rows; band += widest_vector) {
    const std::size_t end = std::min(band + widest_vector, whole_rows);
    for (std::size_t j = 0; j < whole_columns; j += side) {
      for (std::size_t i = band; i < end; i += side) transpose_square(tag, from.from(i, j), to.from(j, i));
    }
  }
  for (std::size_t j = whole_columns; j < columns; ++j) {
    for (std::size_t i = 0; i < whole_rows; ++i) to[j][i] = from[i][j];
  }
  for (std::size_t i = whole_rows; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) to[j][i] = from[i][j];
  }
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
