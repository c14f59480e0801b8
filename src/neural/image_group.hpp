// A convolution is a product with the patches of a group of padded images, which are never copied out.
#pragma once

#include "pass.hpp"

namespace deephinge::neural {

/// Consecutive rows of a pass, with their padded images.
struct Group {
  std::size_t first;
  std::size_t count;
  Matrix images;
  Offsets patches;
};

template <class Body>
void for_each_group(const Stage& stage, const Pass& pass, const Body& body) {
  const Window& window = stage.window;
  const Matrix input = pass.input(stage);
  const std::size_t pitch = pitch_for(window.padded.size());
  const bool copies = window.padding > 0;
  float* copy = pass.workspace.images.zeros(copies ? std::min(stage.group, pass.rows) * pitch : 0);
  for (std::size_t first = 0; first < pass.rows; first += stage.group) {
    const std::size_t count = std::min(stage.group, pass.rows - first);
    const Matrix images{copies ? copy : input[first], pitch};
    for (std::size_t i = 0; i < count && copies; ++i) window.pad(input[first + i], images[i]);
    body(Group{first, count, images, Offsets(stage.patches).first(count * window.origins.size())});
  }
}

}  // namespace deephinge::neural
