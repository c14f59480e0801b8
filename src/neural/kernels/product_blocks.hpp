// How a matrix product is cut into blocks that fit the caches.

namespace deephinge::neural::HWY_NAMESPACE {

/// The size of the fewest equal parts that are no larger than `most`.
constexpr std::size_t even_share(std::size_t count, std::size_t most) {
  return divide_up(count, divide_up(count, most));
}

/// Calls body(block, number in depth) for each block of the right matrix, with all rows. The blocks of the same columns
/// come in order of depth, and each starts from the result of the last.
template <class Body>
HWY_INLINE void for_each_block(const Product& product, std::size_t depth_step, std::size_t column_step,
                               const Body& body) {
  const std::size_t depth = product.depth.size();
  for (std::size_t column = 0; column < product.columns; column += column_step) {
    Product block = product.with_columns(column, column_step);
    const ConstMatrix right = block.right;
    for (std::size_t k = 0, number = 0; k < depth; k += depth_step, ++number) {
      block.depth = product.depth.subspan(k, std::min(depth_step, depth - k));
      block.right = product.transposed ? right.from(0, k) : right.from(k);
      body(block, number);
      block.start = block.result;
    }
  }
}

/// Copies the block's right matrix as strips of `width` columns, one after another.
HWY_INLINE ConstMatrix pack_strips(const Product& block, std::size_t width, Buffer<float>& scratch) {
  const std::size_t depth = block.depth.size();
  const std::size_t columns = block.columns;
  float* packed = scratch.reserve(depth * round_up(columns, width));
  if (block.transposed) {
    for (std::size_t first = 0; first < columns; first += width) {
      transpose<float>(block.right.from(first), std::min(width, columns - first), depth,
                       {packed + first * depth, width});
    }
    return {packed, width};
  }
  for (std::size_t k = 0; k < depth; ++k) {
    const float* from = block.right[k];
    for (std::size_t first = 0; first < columns; first += width) {
      float* to = packed + first * depth + k * width;
      for (std::size_t j = 0; j < std::min(width, columns - first); j += lanes) store(load(from + first + j), to + j);
    }
  }
  return {packed, width};
}

}  // namespace deephinge::neural::HWY_NAMESPACE
