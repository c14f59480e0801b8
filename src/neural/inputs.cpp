// From a caller's feature matrix, in PyTorch's order, to the first activation, with channels innermost.
#include <cmath>
#include <numbers>

#include "pass.hpp"
#include "require.hpp"

namespace deephinge::neural {
namespace {

template <class T>
const T* dense_row(std::span<const T> values, std::size_t row, std::size_t size) {
  require((row + 1) * size <= values.size(), "a row lies outside the feature matrix");
  return values.data() + row * size;
}

struct SparseRow {
  std::span<const std::uint32_t> columns;
  std::span<const float> values;
};

SparseRow sparse_row(const SparseMatrix& matrix, std::size_t row, std::size_t size) {
  require(row + 1 < matrix.starts.size(), "a row lies outside the feature matrix");
  const std::size_t start = matrix.starts[row];
  const std::size_t end = matrix.starts[row + 1];
  require(start <= end && end <= std::min(matrix.columns.size(), matrix.values.size()),
          "a sparse row's entries lie outside the feature matrix");
  const auto columns = matrix.columns.subspan(start, end - start);
  for (const std::uint32_t column : columns) {
    if (column >= size) throw InputError("feature row {} has column {}, but the network takes {}", row, column, size);
  }
  return {columns, matrix.values.subspan(start, end - start)};
}

void read_row(const Inputs& inputs, std::size_t row, std::size_t size, const Kernels& kernels, float* features) {
  if (const auto* bytes = std::get_if<ByteMatrix>(&inputs.matrix)) {
    kernels.scale_bytes(dense_row(bytes->values, row, size), size, bytes->scale, features);
  } else if (const auto* floats = std::get_if<FloatMatrix>(&inputs.matrix)) {
    std::copy_n(dense_row(floats->values, row, size), size, features);
  } else {
    const auto [columns, values] = sparse_row(std::get<SparseMatrix>(inputs.matrix), row, size);
    std::fill_n(features, size, 0.0F);
    for (std::size_t i = 0; i < columns.size(); ++i) features[columns[i]] += values[i];
  }
}

bool needs_reordering(Shape shape) { return shape.channels > 1 && pixels(shape) > 1; }

void record_sparse(const SparseMatrix& matrix, std::span<const std::uint32_t> rows, Shape shape, Recording& recording) {
  recording.starts.assign(1, 0);
  recording.columns.clear();
  recording.values.clear();
  for (const std::uint32_t row : rows) {
    const auto [columns, values] = sparse_row(matrix, row, shape.size());
    recording.columns.insert(recording.columns.end(), columns.begin(), columns.end());
    recording.values.insert(recording.values.end(), values.begin(), values.end());
    recording.starts.push_back(recording.columns.size());
  }
  recording.values.resize(recording.values.size() + widest_vector);
  if (!needs_reordering(shape)) return;
  for (std::uint32_t& column : recording.columns) {
    column = static_cast<std::uint32_t>(column % pixels(shape) * shape.channels + column / pixels(shape));
  }
}

/// source = centre + rotation · shear · (pixel − centre − shift) / scale
AffineMap draw_map(const Warp& warp, Shape shape, std::uint64_t key) {
  Random random(key);
  const auto draw = [&](float range) { return static_cast<float>(random.uniform(-range, range)); };
  const float angle = draw(warp.degrees) * std::numbers::pi_v<float> / 180;
  const float scale = 1 + draw(warp.scale);
  const float shear = draw(warp.shear);
  const float centre_x = static_cast<float>(shape.width - 1) / 2;
  const float centre_y = static_cast<float>(shape.height - 1) / 2;
  const float moved_x = centre_x + draw(warp.shift);
  const float moved_y = centre_y + draw(warp.shift);
  const float cosine = std::cos(angle) / scale;
  const float sine = std::sin(angle) / scale;
  AffineMap map{.xx = cosine, .xy = cosine * shear - sine, .yx = sine, .yy = sine * shear + cosine};
  map.x0 = centre_x - map.xx * moved_x - map.xy * moved_y;
  map.y0 = centre_y - map.yx * moved_x - map.yy * moved_y;
  return map;
}

/// Warps every channel of an image alike, in place.
void warp_image(const AffineMap& map, Shape shape, const Pass& pass, float* image) {
  const std::size_t pitch = shape.width + 2 * resample_border;
  const Matrix source{pass.workspace.terms.zeros((shape.height + 2 * resample_border) * pitch), pitch};
  float* warped = pass.workspace.outputs.reserve(pixels(shape));
  for (std::size_t channel = 0; channel < shape.channels; ++channel) {
    float* plane = image + channel * pixels(shape);
    copy_matrix({plane, shape.width}, shape.height, shape.width, source.from(resample_border, resample_border));
    pass.kernels.resample(map, source, shape.height, shape.width, warped);
    std::copy_n(warped, pixels(shape), plane);
  }
}

void check_warp(const Warp& warp) {
  constexpr float range_limit = 1e6;
  if (!(std::abs(warp.scale) < 1 &&
        std::abs(warp.degrees) + std::abs(warp.shear) + std::abs(warp.shift) < range_limit)) {
    throw InputError("a warp's scale must be below 1, and its other ranges below {}", range_limit);
  }
}

}  // namespace

void load_inputs(const Plan& plan, const Inputs& inputs, const Warp& warp, const Pass& pass) {
  const Shape shape = plan.input;
  const bool warps = pass.training() && warp.enabled() && pixels(shape) > 1;
  if (warps) check_warp(warp);
  const auto* sparse = std::get_if<SparseMatrix>(&inputs.matrix);
  pass.recording.sparse = sparse != nullptr && plan.takes_sparse && !warps;
  if (pass.recording.sparse) return record_sparse(*sparse, inputs.rows, shape, pass.recording);

  const Matrix activation = pass.activation(0, shape);
  for (std::size_t row = 0; row < pass.rows; ++row) {
    float* features = needs_reordering(shape) ? pass.workspace.images.reserve(shape.size()) : activation[row];
    read_row(inputs, inputs.rows[row], shape.size(), pass.kernels, features);
    if (warps) warp_image(draw_map(warp, shape, pass.key(row, Draw::warp)), shape, pass, features);
    if (needs_reordering(shape)) {
      pass.kernels.transpose({features, pixels(shape)}, shape.channels, pixels(shape),
                             {activation[row], shape.channels});
    }
  }
}

}  // namespace deephinge::neural
