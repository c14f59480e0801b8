// The lanes hold either the output channels of one image, or one channel of as many images. Both give the same bits.
#include "image_group.hpp"

namespace deephinge::neural {
namespace {

/// The product with the patches, but for their places and its result.
Product patch_product(const Stage& stage, ConstMatrix weights) {
  return {.depth = stage.patch_values,
          .right = weights,
          .columns = stage.output.channels,
          .start = {weights[stage.fan_in], 0}};
}

/// Consecutive lines of an image.
struct Lines {
  std::size_t first;
  std::size_t count;
};

/// The lines of a window's padded input that some lines of its output read.
Lines lines_under(const Window& window, Lines lines) {
  return {lines.first * window.stride, (lines.count - 1) * window.stride + window.kernel};
}

/// The values of an image that some lines of the stage's output hold while they are computed.
std::size_t band_values(const Stage& stage, Lines lines) {
  const Lines summed = stage.pool ? lines_under(*stage.pool, lines) : lines;
  return lines_under(stage.window, summed).count * stage.window.line_pitch() +
         summed.count * stage.window.output.width * stage.output.channels;
}

/// The lines of the output that are computed at a time, so that the values of all lanes stay in the cache.
std::size_t band_lines(const Stage& stage) {
  constexpr std::size_t cached_values = 6144;
  const std::size_t height = stage.output.height;
  // Neighbouring bands both compute the lines in which a pool's windows overlap.
  const std::size_t least = stage.pool ? 8 * ((stage.pool->kernel - 1) / stage.pool->stride) : 0;
  const std::size_t bands = divide_up(band_values(stage, {0, height}), cached_values);
  return std::min(height, std::max(least, divide_up(height, bands)));
}

/// How many rows, from the first, take less time with an image in each lane.
std::size_t rows_to_interleave(const Stage& stage, const Pass& pass) {
  constexpr std::size_t most_band_values = 1 << 16;
  if (band_values(stage, {0, band_lines(stage)}) > most_band_values) return 0;
  // Times are in multiply-adds of a vector. One that fills a row by itself takes a load each time.
  constexpr double lone_vector = 1.4;
  constexpr std::size_t transposing = 6;
  constexpr double each_pixel = 4;
  const std::size_t lanes = pass.kernels.lanes;
  const std::size_t area = stage.window.origins.size();
  const std::size_t by_images =
      area * stage.fan_in * stage.output.channels + transposing * (stage.input.size() + stage.output.size());
  const double vectors = std::max(static_cast<double>(divide_up(stage.output.channels, lanes)), lone_vector);
  const double one_image = static_cast<double>(area) * (vectors * static_cast<double>(stage.fan_in) + each_pixel);
  const auto least = static_cast<std::size_t>(static_cast<double>(by_images) / one_image) + 1;
  if (least > lanes) return 0;
  return pass.rows % lanes >= least ? pass.rows : pass.rows / lanes * lanes;
}

/// Some lines of the padded images, with a vector for each value.
const float* interleave(const Stage& stage, const Pass& pass, Lines lines) {
  const Window& window = stage.window;
  const std::size_t lanes = pass.kernels.lanes;
  const std::size_t size = lines.count * window.line_pitch() * lanes;
  const Matrix band{window.padding > 0 ? pass.workspace.images.zeros(size) : pass.workspace.images.reserve(size),
                    lanes};
  const std::size_t line = window.input.width * window.input.channels;
  const std::size_t end = std::min(lines.first + lines.count, window.padding + window.input.height);
  const std::size_t step = window.padding > 0 ? 1 : lines.count;
  for (std::size_t y = std::max(lines.first, window.padding); y < end; y += step) {
    const std::size_t place = (y - lines.first) * window.line_pitch() + window.padding * window.input.channels;
    pass.kernels.transpose(pass.input(stage).from(0, (y - window.padding) * line), pass.rows, step * line,
                           band.from(place));
  }
  return band.data;
}

/// Some lines of the stage's output.
void forward_band(const Stage& stage, const Pass& pass, Lines lines) {
  const std::size_t lanes = pass.kernels.lanes;
  const std::size_t width = stage.window.output.width;
  const std::size_t pixel = stage.output.channels * lanes;
  const Lines summed = stage.pool ? lines_under(*stage.pool, lines) : lines;
  Product product = patch_product(stage, pass.stored_weights(stage));
  product.left = interleave(stage, pass, lines_under(stage.window, summed));
  product.rows = Offsets(stage.patches).first(summed.count * width);
  product.result = {pass.workspace.outputs.reserve(product.rows.size() * pixel), pixel};
  pass.kernels.multiply_interleaved(product);

  const std::size_t line = stage.output.width * stage.output.channels;
  const std::size_t values = lines.count * line;
  float* outputs = product.result.data;
  if (stage.pool) {
    const Windows windows{Offsets(stage.pool->origins).first(lines.count * stage.output.width), stage.pool->taps,
                          pixel};
    outputs = pass.workspace.terms.reserve(values * lanes);
    std::uint32_t* winners = pass.workspace.indices.reserve(values * lanes);
    pass.kernels.max_pool(windows, product.result, &stage.patches[summed.first * width], outputs, winners);
    pass.kernels.transpose_indices({winners, lanes}, values, pass.rows,
                                   pass.winners(stage).from(0, lines.first * line));
  }
  pass.kernels.transpose({outputs, lanes}, values, pass.rows, pass.output(stage).from(0, lines.first * line));
}

/// For a pass of no more rows than lanes.
void forward_by_images(const Stage& stage, const Pass& pass) {
  const std::size_t height = stage.output.height;
  const std::size_t step = band_lines(stage);
  for (std::size_t first = 0; first < height; first += step) {
    forward_band(stage, pass, {first, std::min(step, height - first)});
  }
}

void forward_by_channels(const Stage& stage, const Pass& pass) {
  Product product = patch_product(stage, pass.weights(stage));
  const Matrix output = pass.output(stage);
  const std::size_t channels = stage.output.channels;
  const std::size_t pitch = product.right.pitch;
  const std::size_t area = stage.window.origins.size();
  for_each_group(stage, pass, [&](const Group& group) {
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
    forward_by_images(stage, pass.part(first, std::min(pass.kernels.lanes, interleaved - first)));
  }
  if (interleaved < pass.rows) forward_by_channels(stage, pass.part(interleaved, pass.rows - interleaved));
}

}  // namespace deephinge::neural
