// Pools that are not part of a convolution's stage.
#include <limits>

#include "pass.hpp"

namespace deephinge::neural {

void pool_forward(const Stage& stage, const Pass& pass) {
  const Window& window = stage.window;
  const Matrix input = pass.input(stage);
  const Matrix output = pass.output(stage);
  const bool takes_maximum = stage.kind == LayerSpec::Kind::max_pool;
  float* image = pass.workspace.images.reserve(window.padded.size());
  std::fill_n(image, window.padded.size(), takes_maximum ? -std::numeric_limits<float>::infinity() : 0);
  for (std::size_t row = 0; row < pass.rows; ++row) {
    window.pad(input[row], image);
    if (takes_maximum) {
      pass.kernels.max_pool(window.windows(), {image, stage.input.channels}, output[row], pass.winners(stage)[row]);
    } else {
      pass.kernels.average_pool(window.windows(), image, output[row]);
    }
  }
}

void pool_backward(const Stage& stage, const Pass& pass, const Gradients& gradients) {
  const std::size_t channels = stage.input.channels;
  for (std::size_t row = 0; row < pass.rows; ++row) {
    const Matrix image{pass.workspace.image_gradient.zeros(stage.window.padded.size()), channels};
    const float* slopes = gradients.output[row];
    if (stage.kind == LayerSpec::Kind::max_pool) {
      const std::uint32_t* winners = pass.winners(stage)[row];
      for (std::size_t pixel = 0; pixel < pixels(stage.output); ++pixel) {
        for (std::size_t channel = 0; channel < channels; ++channel) image[*winners++][channel] += *slopes++;
      }
    } else {
      pass.kernels.average_pool_backward(stage.window.windows(), slopes, image.data);
    }
    stage.window.unpad(image.data, gradients.input[row]);
  }
}

}  // namespace deephinge::neural
