// The geometry of a square window that slides over an image. Images are stored [line][column][channel].
#pragma once

#include <cstddef>
#include <vector>

#include "deephinge/neural/spec.hpp"
#include "kernels.hpp"

namespace deephinge::neural {

constexpr std::size_t pixels(const Shape& shape) { return shape.height * shape.width; }

struct Window {
  Window() = default;
  Window(Shape image, std::size_t side, std::size_t step, std::size_t border);

  Windows windows() const { return {origins, taps, input.channels}; }
  /// From one line of the padded image to the next.
  std::size_t line_pitch() const { return padded.width * padded.channels; }

  /// Copies an image into the middle of a padded one, whose border is left as it is.
  void pad(const float* image, float* padded_image) const;
  void unpad(const float* padded_image, float* image) const;

  Shape input;
  Shape padded;
  Shape output;  ///< With the input's channels.
  std::size_t kernel = 0;
  std::size_t stride = 0;
  std::size_t padding = 0;
  std::vector<std::size_t> origins;  ///< For each output pixel, the first pixel of its window in the padded image.
  std::vector<std::size_t> taps;     ///< The pixels of a window, from its first.
};

}  // namespace deephinge::neural
