// The lanes hold either the output channels of one image, or one channel of as many images. Both give the same bits.
#include "image_group.hpp"

namespace deephinge::neural {
namespace {

/// The product for one image, but for its place and its result.
Product patch_product(const Stage& stage, ConstMatrix weights) {
  return {.rows = Offsets(stage.patches).first(stage.window.origins.size()),
          .depth = stage.patch_values,
          .right = weights,
          .columns = stage.output.channels,
          .start = {weights[stage.fan_in], 0}};
}

/// How many rows, from the first, take less time with an image in each lane.
std::size_t rows_to_interleave(const Stage& stage, const Pass& pass) {
  constexpr double lone_vector = 1.4;  // It takes a load for each multiply-add.
  constexpr double transposing = 1.1;
  const std::size_t lanes = pass.kernels.lanes;
  const auto channels = static_cast<double>(stage.output.channels);
  const double each = std::max(static_cast<double>(divide_up(stage.output.channels, lanes)), lone_vector);
  const auto gains = [&](std::size_t count) { return transposing * channels < each * static_cast<double>(count); };
  if (!gains(lanes)) return 0;
  return gains(pass.rows % lanes) ? pass.rows : pass.rows / lanes * lanes;
}

void forward_by_images(const Stage& stage, const Pass& pass, std::size_t first, std::size_t count) {
  const Window& window = stage.window;
  const std::size_t lanes = pass.kernels.lanes;
  Workspace& workspace = pass.workspace;
  const std::size_t size = window.padded.size() * lanes;
  float* images = window.padding > 0 ? workspace.images.zeros(size) : workspace.images.reserve(size);
  const std::size_t lines = window.padding > 0 ? window.input.height : 1;
  const std::size_t line = window.input.size() / lines;
  for (std::size_t y = 0; y < lines; ++y) {
    pass.kernels.transpose(pass.input(stage).from(first, y * line), count, line,
                           {images + window.line_start(y) * lanes, lanes});
  }

  Product product = patch_product(stage, pass.stored_weights(stage));
  const std::size_t pixel = stage.output.channels * lanes;
  product.left = images;
  product.result = {workspace.outputs.reserve(product.rows.size() * pixel), pixel};
  pass.kernels.multiply_interleaved(product);

  const std::size_t values = stage.output.size();
  float* outputs = product.result.data;
  if (stage.pool) {
    outputs = workspace.terms.reserve(values * lanes);
    std::uint32_t* winners = workspace.indices.reserve(values * lanes);
    pass.kernels.max_pool({stage.pool->origins, stage.pool->taps, pixel}, product.result, stage.patches.data(), outputs,
                          winners);
    pass.kernels.transpose_indices({winners, lanes}, values, count, pass.winners(stage).from(first));
  }
  pass.kernels.transpose({outputs, lanes}, values, count, pass.output(stage).from(first));
}

void forward_by_channels(const Stage& stage, const Pass& pass, std::size_t first) {
  Product product = patch_product(stage, pass.weights(stage));
  const Matrix output = pass.output(stage);
  const std::size_t channels = stage.output.channels;
  const std::size_t pitch = product.right.pitch;
  const std::size_t area = stage.window.origins.size();
  for_each_group(stage, pass, first, [&](const Group& group) {
    const bool in_place = group.count == 1 && !stage.pool && pitch == channels;
    const Matrix sums{in_place ? output[group.first] : pass.workspace.outputs.reserve(group.patches.size() * pitch),
                      pitch};
    product.left = group.images.data;
    product.rows = group.patches;
    product.result = sums;
    multiply(product);
    for (std::size_t i = 0; i < group.count && !in_place; ++i) {
      const std::size_t row = group.first + i;
      if (stage.pool) {
        pass.kernels.max_pool(stage.pool->windows(), sums.from(i * area), stage.patches.data(), output[row],
                              pass.winners(stage)[row]);
      } else {
        copy_matrix(sums.from(i * area), area, channels, {output[row], channels});
      }
    }
  });
}

}  // namespace

void convolution_forward(const Stage& stage, const Pass& pass) {
  const std::size_t interleaved = rows_to_interleave(stage, pass);
  for (std::size_t first = 0; first < interleaved; first += pass.kernels.lanes) {
    forward_by_images(stage, pass, first, std::min(pass.kernels.lanes, interleaved - first));
  }
  if (interleaved < pass.rows) forward_by_channels(stage, pass, interleaved);
}

}  // namespace deephinge::neural
