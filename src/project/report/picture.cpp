#include "picture.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cmath>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

namespace deephinge::project {

Html picture(std::span<const float> features, const neural::Shape& shape, std::string_view description) {
  constexpr std::size_t kLongestSide = 64;
  const std::size_t stride = (std::max(shape.height, shape.width) + kLongestSide - 1) / kLongestSide;
  const std::size_t channels = shape.channels == 3 ? 3 : 1;
  const auto [least, most] = std::ranges::minmax(features.first(channels * shape.height * shape.width));
  const double scale = most > least ? 255 / (double{most} - least) : 0;
  std::vector<std::uint8_t> pixels;
  for (std::size_t y = 0; y < shape.height; y += stride) {
    for (std::size_t x = 0; x < shape.width; x += stride) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const double value = features[(channel * shape.height + y) * shape.width + x];
        pixels.push_back(static_cast<std::uint8_t>(std::lround((value - least) * scale)));
      }
    }
  }
  const auto append = [](void* text, void* bytes, int count) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), count);
  };
  const auto reduced = [&](std::size_t side) { return static_cast<int>((side + stride - 1) / stride); };
  std::string png;
  stbi_write_png_to_func(append, &png, reduced(shape.width), reduced(shape.height), static_cast<int>(channels),
                         pixels.data(), 0);
  return {fmt::format(R"(<img alt="{0}" title="{0}" src="data:image/png;base64,{1}">)", escaped(description).markup,
                      absl::Base64Escape(png))};
}

}  // namespace deephinge::project
