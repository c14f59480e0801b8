// Few channels cannot fill the lanes. So a row of the product may be a run of neighbouring pixels, whose columns are
// copies of the weights, each shifted along the run's wider patch.
#include "image_group.hpp"

namespace deephinge::neural {
namespace {

/// The values in one line of the patch under a run of pixels.
std::size_t run_line(const Window& window, std::size_t run) {
  return (window.kernel + (run - 1) * window.stride) * window.input.channels;
}

/// The run that takes the least time for each pixel. A longer one must be whole vectors, and divide the image's lines.
std::size_t choose_run(const Stage& stage, std::size_t lanes) {
  constexpr std::size_t most_vectors = 3;
  constexpr double lone_vector = 1.4;  // It takes a load for each multiply-add.
  const auto cost = [&](std::size_t run) {
    const auto vectors = static_cast<double>(divide_up(run * stage.output.channels, lanes));
    return std::max(vectors, lone_vector) * static_cast<double>(run_line(stage.window, run)) / static_cast<double>(run);
  };
  std::size_t best = 1;
  for (std::size_t run = 2; run * stage.output.channels <= most_vectors * lanes; ++run) {
    const bool fits = run * stage.output.channels % lanes == 0 && stage.window.output.width % run == 0;
    if (fits && cost(run) < cost(best)) best = run;
  }
  return best;
}

/// The product for a whole group, but for its images and its result.
Product product_of_runs(const Stage& stage, const Pass& pass, std::size_t run) {
  const Window& window = stage.window;
  const std::size_t channels = stage.output.channels;
  if (run == 1) {
    const ConstMatrix weights = pass.weights(stage);
    return {.rows = stage.patches,
            .depth = stage.patch_values,
            .right = weights,
            .columns = channels,
            .start = {weights[stage.fan_in], 0}};
  }
  const std::size_t line = run_line(window, run);
  const std::size_t depth = window.kernel * line;
  const ConstMatrix stored{&pass.parameters[stage.first_parameter], channels};
  const Matrix weights{pass.workspace.weights.zeros((depth + 1) * run * channels), run * channels};
  for (std::size_t pixel = 0; pixel < run; ++pixel) {
    const Matrix own = weights.from(0, pixel * channels);
    for (std::size_t y = 0; y < window.kernel; ++y) {
      copy_matrix(stored.from(y * run_line(window, 1)), run_line(window, 1), channels,
                  own.from(y * line + pixel * window.stride * window.input.channels));
    }
    std::copy_n(stored[stage.fan_in], channels, own[depth]);
  }
  const std::span rows(pass.workspace.offsets[0].reserve(stage.patches.size() / run), stage.patches.size() / run);
  const std::span values(pass.workspace.offsets[1].reserve(depth), depth);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = stage.patches[i * run];
  for (std::size_t k = 0; k < depth; ++k) values[k] = k / line * window.line_pitch() + k % line;
  return {.rows = rows, .depth = values, .right = weights, .columns = weights.pitch, .start = {weights[depth], 0}};
}

}  // namespace

void convolution_forward(const Stage& stage, const Pass& pass) {
  const std::size_t run = choose_run(stage, pass.kernels.lanes);
  const Product whole_group = product_of_runs(stage, pass, run);
  const Matrix output = pass.output(stage);
  const std::size_t channels = stage.output.channels;
  const std::size_t pitch = whole_group.right.pitch / run;
  const std::size_t area = stage.window.origins.size();
  for_each_group(stage, pass, [&](const Group& group) {
    const bool in_place = group.count == 1 && !stage.pool && pitch == channels;
    const Matrix sums{in_place ? output[group.first] : pass.workspace.outputs.reserve(group.patches.size() * pitch),
                      pitch};
    Product product = whole_group;
    product.left = group.images.data;
    product.rows = product.rows.first(group.patches.size() / run);
    product.result = {sums.data, run * pitch};
    multiply(product);
    for (std::size_t i = 0; i < group.count && !in_place; ++i) {
      const std::size_t row = group.first + i;
      if (stage.pool) {
        pass.kernels.max_pool(stage.pool->windows(), sums.from(i * area), &group.patches[i * area], output[row],
                              pass.winners(stage)[row]);
      } else {
        copy_matrix(sums.from(i * area), area, channels, {output[row], channels});
      }
    }
  });
}

}  // namespace deephinge::neural
