// What one forward pass reads: some rows of a feature matrix, and the randomness that training adds to them.
#pragma once

#include <cstdint>
#include <span>
#include <variant>

namespace deephinge::neural {

/// A row-major matrix whose features are `values` times `scale`.
struct ByteMatrix {
  std::span<const std::uint8_t> values;
  float scale = 1;
};

/// A row-major matrix.
struct FloatMatrix {
  std::span<const float> values;
};

/// Compressed sparse rows: row r has the entries from starts[r] up to starts[r + 1], each column at most once.
struct SparseMatrix {
  std::span<const std::uint64_t> starts;
  std::span<const std::uint32_t> columns;
  std::span<const float> values;
};

/// A view, which need only last for the forward pass. The matrix has as many columns as the network's input.
struct Inputs {
  std::variant<ByteMatrix, FloatMatrix, SparseMatrix> matrix;
  std::span<const std::uint32_t> rows;  ///< The rows of the matrix to compute, in any order, repeats allowed.
};

/// A random affine map about an image's centre. Each part is uniform between minus and plus the value given.
struct Warp {
  float degrees = 0;
  float scale = 0;  ///< 0.15 is a factor between 0.85 and 1.15.
  float shear = 0;
  float shift = 0;  ///< In pixels, drawn for each axis.

  bool enabled() const { return degrees != 0 || scale != 0 || shear != 0 || shift != 0; }
};

/// Dropout, noise and warps apply only when training. A row's draws are a function of its key alone.
struct Noise {
  bool training = false;
  std::span<const std::uint64_t> keys;  ///< One for each of Inputs::rows; needed only when training.
  float gumbel = 0;  ///< The scale of Gumbel noise before a final softmax, or of logistic noise before a final sigmoid.
  Warp warp;
};

}  // namespace deephinge::neural
