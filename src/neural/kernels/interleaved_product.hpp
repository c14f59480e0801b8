// The products of one right matrix with a left matrix in each lane. They fill the lanes however few the columns are.

namespace deephinge::neural::HWY_NAMESPACE {

/// The tiles of the dense product, turned over: their vectors come from the left matrix, and their scalars from the
/// right.
template <std::size_t Columns>
HWY_NOINLINE HWY_FLATTEN void multiply_interleaved_strip(const Product& given, Strip strip) {
  const Product product = given;  // A copy, which the stores cannot change, stays in registers.
  for (std::size_t first = strip.first_row; first < strip.end_row; first += tile_vectors) {
    const auto row = [&](std::size_t j) { return std::min(first + j, strip.end_row - 1); };  // The last may repeat.
    const float* lines[tile_vectors];
    for (std::size_t j = 0; j < tile_vectors; ++j) lines[j] = opaque(product.left + product.rows[row(j)] * lanes);
    Vector sums[Columns][tile_vectors];
    for_each_cell(sums, [&](Vector& sum, std::size_t i, std::size_t)
                            HWY_ATTR { sum = splat(product.start.data[strip.column + i]); });
    const float* factors = strip.right;
    for (const std::size_t offset : product.depth) {
      add_outer_product(
          floats, sums, [&](std::size_t i) { return factors[i]; },
          [&](std::size_t j) { return lines[j] + offset * lanes; });
      factors += product.right.pitch;
    }
    for_each_cell(sums, [&](Vector sum, std::size_t i, std::size_t j)
                            HWY_ATTR { store(sum, product.result[row(j)] + (strip.column + i) * lanes); });
  }
}

void multiply_interleaved(const Product& product) {
  constexpr std::size_t most_columns = tile_rows(tile_vectors);
  constexpr std::size_t band = 8;  // Its left matrices stay in the first-level cache from one strip to the next.
  const std::size_t strips = divide_up(product.columns, most_columns);
  const std::size_t rows = product.rows.size();
  const std::size_t step = strips == 1 ? rows : band;
  for (std::size_t first = 0; first < rows; first += step) {
    for (std::size_t number = 0; number < strips; ++number) {
      const std::size_t column = product.columns * number / strips;
      with_constant<most_columns>(product.columns * (number + 1) / strips - column, [&](auto columns) HWY_ATTR {
        multiply_interleaved_strip<columns>(product,
                                            {first, std::min(first + step, rows), column, product.right.data + column});
      });
    }
  }
}

}  // namespace deephinge::neural::HWY_NAMESPACE
