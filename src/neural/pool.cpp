// Pools that are not part of a convolution's stage.
#include <limits>

#include "pass.hpp"

namespace deephinge::neural {

void pool_forward(const Stage& stage, const Pass& pass) {
  const Window& window = stage.window;
  const Matrix input = pass.input(stage);
  const Matrix output = pass.output(stage);
  const bool takes_maximum = stage.kind == LayerSpec::Kind::max_pool;
  const Offsets places = pass.steps(0, pixels(window.padded), stage.input.channels);
  float* image = pass.workspace.images.reserve(window.padded.size());
  std::fill_n(image, window.padded.size(), takes_maximum ? -std::numeric_limits<float>::infinity() : 0);
  for (std::size_t row = 0; row < pass.rows; ++row) {
    window.pad(input[row], image);
    if (takes_maximum) {
      pass.kernels.max_pool(window.windows(), {image, stage.input.channels}, places.data(), output[row],
                            pass.winners(stage)[row]);
    } else {
      pass.kernels.average_pool(window.windows(), image, output[row]);
    }
  }
}

void pool_backward(const Stage& stage, const Pass& pass, const Gradients& gradients) {
  const std::size_t channels = stage.input.channels;
  for (std::size_t row = 0; row < pass.rows; ++row) {
    float* image = pass.workspace.image_gradient.zeros(stage.window.padded.size());
    const float* slopes = gradients.output[row];
    if (stage.kind == LayerSpec::Kind::max_pool) {
      const std::uint32_t* winners = pass.winners(stage)[row];
      for (std::size_t pixel = 0; pixel < pixels(stage.output); ++pixel) {
        for (std::size_t channel = 0; channel < channels; ++channel) image[*winners++ + channel] += *slopes++;
      }
    } else {
      pass.kernels.average_pool_backward(stage.window.windows(), slopes, image);
    }
    stage.window.unpad(image, gradients.input[row]);
  }
}

}  // namespace deephinge::neural
