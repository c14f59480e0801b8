// The vector loops, as a table of functions for the instruction set in use. Each is written once, in kernels/.
//
// Unless a kernel takes spans or says that it is exact, it reads and writes each row in whole vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "buffer.hpp"
#include "deephinge/neural/optimiser.hpp"

namespace deephinge::neural {

using Offsets = std::span<const std::size_t>;

/// result = start + left · right, where left(i, k) = left[rows[i] + depth[k]].
///
/// The two tables let `left` be a matrix, its transpose, or the overlapping patches of images, without a copy. Each
/// result is one chain of multiply-adds in the order of k, so its bits do not depend on the other rows.
struct Product {
  const float* left;
  Offsets rows;
  Offsets depth;
  ConstMatrix right;
  bool transposed = false;  ///< Whether `right` holds the transpose. It is then read exactly.
  std::size_t columns;
  ConstMatrix start;  ///< Null for zero; a pitch of 0 repeats one row; may be the result.
  Matrix result;

  /// The same product for `count` of the columns.
  Product with_columns(std::size_t first, std::size_t count) const {
    Product part = *this;
    part.columns = std::min(count, columns - first);
    part.right = transposed ? right.from(first) : right.from(0, first);
    if (start.data) part.start = start.from(0, first);
    part.result = result.from(0, first);
    return part;
  }
};

struct ProductScratch {
  Buffer<float> packed;
  Buffer<float> zeros;  ///< Never written.
  Buffer<std::uint64_t> masks;
};

/// Weighted places in an array. Place e begins at indices[e] · pitch, and has some lines of `width` values.
struct Places {
  std::span<const std::uint32_t> indices;
  const float* weights;
  std::size_t pitch;
  std::size_t width;  ///< Whole vectors, or half of one.
  std::size_t lines = 1;
  std::size_t line_pitch = 0;
};

/// Windows over an image's pixels: window i covers the pixels origins[i] + taps[j].
struct Windows {
  Offsets origins;
  Offsets taps;
  std::size_t channels;
};

/// Maps the pixel (x, y) of a result to the point (xx·x + xy·y + x0, yx·x + yy·y + y0) of its source.
struct AffineMap {
  float xx, xy, x0, yx, yy, y0;
};

/// The border of zeros that `resample` needs on each side of its source.
inline constexpr std::size_t resample_border = 2;

struct Kernels {
  std::int64_t target;
  std::size_t lanes;

  void (*multiply)(const Product& product, ProductScratch& scratch);
  /// A product in each lane: every value of `left` and `result` is a vector. `right` is read exactly, and so is
  /// `start`, which is one row.
  void (*multiply_interleaved)(const Product& product);
  /// Exact.
  void (*transpose)(ConstMatrix from, std::size_t rows, std::size_t columns, Matrix to);
  void (*transpose_indices)(Strided<const std::uint32_t> from, std::size_t rows, std::size_t columns,
                            Strided<std::uint32_t> to);
  /// Exact: result = matrix · factors.
  void (*dot_rows)(ConstMatrix matrix, std::size_t rows, std::size_t columns, const float* factors, float* result);
  /// Adds every row of the matrix to `sum`.
  void (*add_rows)(ConstMatrix matrix, std::size_t rows, std::size_t columns, float* sum);
  /// Adds the weighted places of `array` to `sum`, which has their lines end to end.
  void (*gather)(const Places& places, const float* array, float* sum);
  /// The transpose of gather: adds row e of `terms`, weighted, to place e of `array`. A pitch of 0 repeats one row.
  void (*scatter)(const Places& places, ConstMatrix terms, float* array);

  /// `image` has a row for each pixel. `winners` gets the label of the pixel that each output came from, the first in a
  /// tie.
  void (*max_pool)(const Windows& windows, ConstMatrix image, const std::size_t* labels, float* output,
                   std::uint32_t* winners);
  void (*average_pool)(const Windows& windows, const float* image, float* output);
  void (*average_pool_backward)(const Windows& windows, const float* output_gradient, float* image_gradient);
  /// Bilinear. `source` points at the corner of its border.
  void (*resample)(const AffineMap& map, ConstMatrix source, std::size_t height, std::size_t width, float* result);
  /// Exact.
  void (*scale_bytes)(const std::uint8_t* bytes, std::size_t count, float scale, float* result);

  using Activation = void (*)(const float* input, std::size_t count, float* output);
  /// Turns the gradient of an activation's output into that of its input.
  using Derivative = void (*)(const float* output, std::size_t count, float* gradient);
  Activation relu, sigmoid, softmax;
  Derivative relu_backward, sigmoid_backward, softmax_backward;
  /// Exact. The fate of value i is a function of the key and of positions[i], or of i if `positions` is null.
  void (*dropout)(float rate, std::uint64_t key, const std::uint32_t* positions, std::span<float> values);

  void (*sgd)(const SgdOptions& options, std::span<float> parameters, std::span<const float> gradient,
              std::span<float> velocity);
  void (*adam)(const AdamOptions& options, std::uint64_t step, std::span<float> parameters,
               std::span<const float> gradient, std::span<float> first_moment, std::span<float> second_moment);
  /// Exact. `sum` has the rows end to end.
  bool (*accumulate)(ConstMatrix terms, std::size_t rows, std::size_t columns, std::int64_t* sum);
  void (*add_integers)(std::span<const std::int64_t> part, std::span<std::int64_t> sum);
  void (*to_float)(std::span<const std::int64_t> sum, double factor, std::span<float> gradient);
};

const Kernels& kernels();

}  // namespace deephinge::neural
