#include "window.hpp"

namespace deephinge::neural {
namespace {

std::vector<std::size_t> grid(std::size_t height, std::size_t width, std::size_t stride, std::size_t line) {
  std::vector<std::size_t> points;
  points.reserve(height * width);
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) points.push_back((y * line + x) * stride);
  }
  return points;
}

/// The lines of an image within its padded copy.
template <class T>
Strided<T> interior(const Window& window, T* padded_image) {
  const Strided<T> lines{padded_image, window.line_pitch()};
  return lines.from(window.padding, window.padding * window.padded.channels);
}

}  // namespace

Window::Window(Shape image, std::size_t side, std::size_t step, std::size_t border)
    : input(image),
      padded{image.channels, image.height + 2 * border, image.width + 2 * border},
      output{image.channels, (padded.height - side) / step + 1, (padded.width - side) / step + 1},
      kernel(side),
      stride(step),
      padding(border),
      origins(grid(output.height, output.width, step, padded.width)),
      taps(grid(side, side, 1, padded.width)) {}

void Window::pad(const float* image, float* padded_image) const {
  const std::size_t line = input.width * input.channels;
  copy_matrix({image, line}, input.height, line, interior(*this, padded_image));
}

void Window::unpad(const float* padded_image, float* image) const {
  const std::size_t line = input.width * input.channels;
  copy_matrix(interior(*this, padded_image), input.height, line, {image, line});
}

}  // namespace deephinge::neural
