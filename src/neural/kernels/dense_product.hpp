// The matrix product in tiles of several rows, which keeps the multiply-add units full.

namespace deephinge::neural::HWY_NAMESPACE {

/// A tile of sums takes three quarters of the registers: 6 by 2 of 16, or 6 by 4 of 32.
constexpr std::size_t tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
constexpr std::size_t strip_width = tile_vectors * lanes;

/// A matrix of one more vector than that is a single strip too, with fewer rows.
constexpr std::size_t widest_tile = tile_vectors + 1;

/// Eight independent sums hide the latency of a multiply-add.
constexpr std::size_t tile_rows(std::size_t vectors) {
  if (vectors == 1) return 8;
  return vectors == widest_tile ? 4 : 6;
}

/// The tiles of some rows and one strip of columns.
struct Strip {
  std::size_t first_row;
  std::size_t end_row;
  std::size_t column;
  const float* right;
};

/// Adds scalar(i) times the vector at address(j) to each sums[i][j].
template <class Tag, std::size_t Scalars, std::size_t Vectors, class Scalar, class Address>
HWY_INLINE void add_outer_product(Tag tag, hn::Vec<Tag> (&sums)[Scalars][Vectors], const Scalar& scalar,
                                  const Address& address) {
  hn::Vec<Tag> factors[Vectors];
  for (std::size_t j = 0; j < Vectors; ++j) factors[j] = hn::LoadU(tag, address(j));
  for_each_cell(sums, [&](auto& sum, std::size_t i, std::size_t j)
                          HWY_ATTR { sum = hn::MulAdd(hn::Set(tag, scalar(i)), factors[j], sum); });
}

/// Takes as many whole tiles as there are from the top of the strip.
template <std::size_t Rows, std::size_t Vectors, class Tag>
HWY_NOINLINE HWY_FLATTEN void multiply_tiles(Tag tag, const Product& block, Strip& strip) {
  const std::size_t* rows = &block.rows[strip.first_row];
  const std::size_t* const end = rows + (strip.end_row - strip.first_row) / Rows * Rows;
  ConstMatrix start = block.start.from(strip.first_row, strip.column);
  Matrix result = block.result.from(strip.first_row, strip.column);
  strip.first_row += end - rows;
  while (rows != end) {
    const float* lines[Rows];
    hn::Vec<Tag> sums[Rows][Vectors];
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Rows; ++i, start.data += start.pitch) {
      lines[i] = opaque(block.left + *rows++);
      for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = hn::LoadU(tag, start.data + j * lanes);
    }
    const float* factors = strip.right;
    for (const std::size_t offset : block.depth) {
      add_outer_product(
          tag, sums, [&](std::size_t i) { return lines[i][offset]; },
          [&](std::size_t j) { return factors + j * lanes; });
      factors += block.right.pitch;
    }
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Rows; ++i, result.data += result.pitch) {
      for (std::size_t j = 0; j < Vectors; ++j) hn::StoreU(sums[i][j], tag, result.data + j * lanes);
    }
  }
}

template <std::size_t Vectors, class Tag>
HWY_INLINE void multiply_strip(Tag tag, const Product& block, Strip strip) {
  while (strip.first_row < strip.end_row) {
    with_constant<tile_rows(Vectors)>(strip.end_row - strip.first_row, [&](auto height) HWY_ATTR {
      multiply_tiles<height, Vectors>(tag, block, strip);
    });
  }
}

/// The strip of `right` at a column starts column · strip_scale values in.
void multiply_block(const Product& block, std::size_t strip_scale, std::size_t width) {
  const std::size_t rows = block.rows.size();
  if (2 * block.columns <= lanes) return multiply_strip<1>(half_floats, block, {0, rows, 0, block.right.data});
  // A band of the left matrix stays in the first-level cache while the strips pass over it. Bands are of like
  // height, since a tile of one or two rows waits on its own sums.
  const std::size_t bands = block.columns <= width ? 1 : divide_up(rows, tile_rows(tile_vectors));
  for (std::size_t band = 0; band < bands; ++band) {
    for (std::size_t column = 0; column < block.columns; column += width) {
      const Strip strip{rows * band / bands, rows * (band + 1) / bands, column,
                        block.right.data + column * strip_scale};
      with_constant<widest_tile>(divide_up(std::min(width, block.columns - column), lanes),
                                 [&](auto vectors) HWY_ATTR { multiply_strip<vectors>(floats, block, strip); });
    }
  }
}

void multiply_dense(const Product& product, ProductScratch& scratch) {
  // A block of the right matrix stays in the second-level cache while every row passes over it. With a few rows a
  // copy would cost more than it saves, and shallow blocks read the matrix in the order of memory instead.
  constexpr std::size_t block_values = 32768;
  const bool narrow = !product.transposed && product.right.pitch <= widest_tile * lanes;
  const std::size_t width = narrow ? widest_tile * lanes : strip_width;
  const bool packs = product.transposed || (!narrow && product.rows.size() > 2 * tile_rows(tile_vectors));
  const std::size_t depth_step = even_share(product.depth.size(), packs || narrow ? 256 : 8);
  const std::size_t column_step = block_values / depth_step / width * width;
  for_each_block(product, depth_step, column_step, [&](Product block, std::size_t) HWY_ATTR {
    if (packs) block.right = pack_strips(block, width, scratch.packed);
    multiply_block(block, packs ? block.depth.size() : 1, width);
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
