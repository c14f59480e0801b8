// The matrix product for a left matrix with many zeros, as after a ReLU or dropout, and the choice between the two.
//
// One row at a time, each value that is not zero multiplies a row of a block of the right matrix. That takes a load for
// every multiply-add, so the block must stay in the first-level cache.

namespace deephinge::neural::HWY_NAMESPACE {

constexpr std::size_t block_vectors = lanes == widest_vector ? 8 : 12;
/// A block has at most 24 KB, and a row for each bit of a mask.
constexpr std::size_t block_depth = std::min(mask_bits, 6144 / (block_vectors * lanes));

/// Whether each vector's worth of the depth lies together in memory.
bool has_runs(Offsets depth) {
  for (std::size_t k = 0; k < depth.size(); ++k) {
    if (depth[k] != depth[k / lanes * lanes] + k % lanes) return false;
  }
  return true;
}

/// Bit k says that line[depth[first + k]] is not zero, for one block.
HWY_INLINE std::uint64_t nonzeros(const float* line, Offsets depth, std::size_t first) {
  return nonzero_bits(std::min(block_depth, depth.size() - first),
                      [=](std::size_t k) { return line + depth[first + k]; });
}

/// Skipping runs at about two thirds of the speed of tiles. A sample is enough to tell which is faster.
bool gains_by_skipping(const Product& product) {
  constexpr std::size_t samples = 64;
  if (product.columns <= 7 * lanes || product.depth.size() < block_depth / 2 || !has_runs(product.depth)) return false;
  std::size_t found = 0;
  std::size_t seen = 0;
  const std::size_t rows = product.rows.size();
  const std::size_t blocks = divide_up(product.depth.size(), block_depth);
  for (std::size_t cell = 0; cell < rows * blocks; cell += (rows * blocks / samples) | 1) {
    const std::size_t first = cell % blocks * block_depth;
    found += std::popcount(nonzeros(product.left + product.rows[cell / blocks], product.depth, first));
    seen += std::min(block_depth, product.depth.size() - first);
  }
  return 5 * found < 3 * seen;
}

template <std::size_t Vectors>
HWY_NOINLINE HWY_FLATTEN void multiply_nonzeros(const Product& whole_block, const std::uint64_t* masks) {
  const Product block = whole_block;  // A copy, which the stores cannot change, stays in registers.
  for (std::size_t row = 0; row < block.rows.size(); ++row) {
    Vector sums[Vectors];
    for (std::size_t j = 0; j < Vectors; ++j) sums[j] = load(block.start[row] + j * lanes);
    const std::size_t next = std::min(row + 1, block.rows.size() - 1);
    for (std::size_t j = 0; j < Vectors * lanes; j += widest_vector) hwy::Prefetch(block.result[next] + j);
    for (std::size_t k = 0; k < block.depth.size(); k += widest_vector) {
      hwy::Prefetch(block.left + block.rows[next] + block.depth[k]);
    }
    const float* line = block.left + block.rows[row];
    for_each_bit(masks[row], [&](std::size_t k) HWY_ATTR {
      const Vector value = splat(line[block.depth[k]]);
      const float* factors = opaque(block.right[k]);
      for (std::size_t j = 0; j < Vectors; ++j) sums[j] = hn::MulAdd(value, load(factors + j * lanes), sums[j]);
    });
    for (std::size_t j = 0; j < Vectors; ++j) store(sums[j], block.result[row] + j * lanes);
  }
}

void multiply_skipping(const Product& product, ProductScratch& scratch) {
  const std::size_t rows = product.rows.size();
  const Strided<std::uint64_t> masks{scratch.masks.reserve(divide_up(product.depth.size(), block_depth) * rows), rows};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t number = 0; number * block_depth < product.depth.size(); ++number) {
      masks[number][row] = nonzeros(product.left + product.rows[row], product.depth, number * block_depth);
    }
  }
  const std::size_t width = even_share(divide_up(product.columns, lanes), block_vectors) * lanes;
  const bool packs = product.transposed || (rows > 4 && product.right.pitch > width);
  for_each_block(product, block_depth, width, [&](Product block, std::size_t number) HWY_ATTR {
    if (packs) block.right = pack_strips(block, width, scratch.packed);
    with_constant<block_vectors>(divide_up(block.columns, lanes),
                                 [&](auto vectors) HWY_ATTR { multiply_nonzeros<vectors>(block, masks[number]); });
  });
}

void multiply(const Product& given, ProductScratch& scratch) {
  Product product = given;
  if (!product.start.data) product.start = {scratch.zeros.reserve(product.columns), 0};
  (gains_by_skipping(product) ? multiply_skipping : multiply_dense)(product, scratch);
}

}  // namespace deephinge::neural::HWY_NAMESPACE
