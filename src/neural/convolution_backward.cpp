// A max-pool passes gradient to one pixel of each window, and a ReLU to about half of those. So the backward pass of a
// pooled convolution visits only these pixels: an eighth of the arithmetic, for a 2x2 pool.
#include "image_group.hpp"

namespace deephinge::neural {
namespace {

/// The input gradients of this many patches are held at a time.
constexpr std::size_t cached_patches = 6 * widest_vector;

class ConvolutionBackward {
 public:
  ConvolutionBackward(const Stage& stage, const Pass& pass, const Gradients& gradients, Matrix weights)
      : stage_(stage),
        pass_(pass),
        gradients_(gradients),
        weight_gradient_(weights),
        channels_(stage.output.channels),
        line_(stage.window.kernel * stage.input.channels),
        line_pitch_(2 * line_ <= pass.kernels.lanes ? pass.kernels.lanes / 2 : pass.whole_vectors(line_)),
        filter_size_(stage.window.kernel * line_pitch_) {}

  void run() {
    std::fill_n(weight_gradient_.data, (stage_.fan_in + 1) * weight_gradient_.pitch, 0.0F);
    if (gradients_.input.data) filters_ = make_filters();
    if (stage_.pool) filter_gradients_ = zero_filters(pass_.workspace.transposed_gradient);
    for_each_group(stage_, pass_, [this](const Group& group) { add_group(group); });
    if (!stage_.pool) return;
    for (std::size_t y = 0; y < stage_.window.kernel; ++y) {
      pass_.kernels.transpose(filter_gradients_.from(0, y * line_pitch_), channels_, line_,
                              weight_gradient_.from(y * line_));
    }
  }

 private:
  Places patches_at(std::span<const std::uint32_t> starts, const float* weights) const {
    const Window& window = stage_.window;
    return {starts, weights, 1, line_pitch_, window.kernel, window.line_pitch()};
  }

  Matrix zero_filters(Buffer<float>& buffer) const {
    return {buffer.zeros(channels_ * pitch_for(filter_size_)), pitch_for(filter_size_)};
  }

  Matrix make_filters() const {
    const ConstMatrix weights = pass_.stored_weights(stage_);
    const Matrix filters = zero_filters(pass_.workspace.weights);
    for (std::size_t y = 0; y < stage_.window.kernel; ++y) {
      pass_.kernels.transpose(weights.from(y * line_), line_, channels_, filters.from(0, y * line_pitch_));
    }
    return filters;
  }

  void add_group(const Group& group) {
    const std::size_t size = group.images.pitch;
    if (filters_.data) image_gradients_ = {pass_.workspace.image_gradient.zeros(group.count * size), size};
    if (stage_.pool) {
      add_winning_pixels(group);
    } else {
      add_every_pixel(group);
    }
    for (std::size_t i = 0; i < group.count; ++i) {
      pass_.kernels.add_rows({gradients_.output[group.first + i], channels_}, pixels(stage_.output), channels_,
                             weight_gradient_[stage_.fan_in]);
      if (filters_.data) stage_.window.unpad(image_gradients_[i], gradients_.input[group.first + i]);
    }
  }

  void add_winning_pixels(const Group& group) const {
    const std::size_t area = pixels(stage_.output);
    const Matrix slopes = reserve_matrix(pass_.workspace.terms, channels_, group.count * area);
    const auto winners = reserve_matrix(pass_.workspace.indices, channels_, group.count * area);
    for (std::size_t i = 0; i < group.count; ++i) {
      const std::size_t row = group.first + i;
      pass_.kernels.transpose({gradients_.output[row], channels_}, area, channels_, slopes.from(0, i * area));
      pass_.kernels.transpose_indices({pass_.winners(stage_)[row], channels_}, area, channels_,
                                      winners.from(0, i * area));
      const auto image = static_cast<std::uint32_t>(i * group.images.pitch);
      for (std::size_t channel = 0; channel < channels_ && i > 0; ++channel) {
        for (std::uint32_t& start : std::span(winners[channel] + i * area, area)) start += image;
      }
    }
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const Places patches = patches_at({winners[channel], group.count * area}, slopes[channel]);
      pass_.kernels.gather(patches, group.images.data, filter_gradients_[channel]);
      if (filters_.data) pass_.kernels.scatter(patches, {filters_[channel], 0}, image_gradients_.data);
    }
  }

  void add_every_pixel(const Group& group) const {
    const std::size_t size = stage_.output.size();
    const float* slopes = gradients_.output[group.first];
    if (group.count > 1) {
      const Matrix joined{pass_.workspace.outputs.reserve(group.count * size), size};
      copy_matrix(gradients_.output.from(group.first), group.count, size, joined);
      slopes = joined.data;
    }
    multiply({.left = group.images.data,
              .rows = stage_.patch_values,
              .depth = group.patches,
              .right = {slopes, channels_},
              .columns = channels_,
              .start = weight_gradient_,
              .result = weight_gradient_});
    if (!filters_.data) return;
    for (std::size_t first = 0; first < group.patches.size(); first += cached_patches) {
      const std::size_t count = std::min(cached_patches, group.patches.size() - first);
      add_to_patches(group.patches.subspan(first, count), slopes + first * channels_);
    }
  }

  /// Multiplies some output pixels' gradients by the filters, and adds each result to the patch that it came from.
  void add_to_patches(Offsets patches, const float* slopes) const {
    const Matrix terms = reserve_matrix(pass_.workspace.terms, patches.size(), filter_size_);
    multiply({.left = slopes,
              .rows = pass_.steps(0, patches.size(), channels_),
              .depth = pass_.steps(1, channels_, 1),
              .right = filters_,
              .columns = filter_size_,
              .result = terms});
    std::array<std::uint32_t, cached_patches> indices;
    std::array<float, cached_patches> ones;
    std::ranges::copy(patches, indices.begin());
    ones.fill(1);
    pass_.kernels.scatter(patches_at({indices.data(), patches.size()}, ones.data()), terms, image_gradients_.data);
  }

  const Stage& stage_;
  const Pass& pass_;
  const Gradients& gradients_;
  Matrix weight_gradient_;
  std::size_t channels_;

  /// A filter is one output channel's weights, with each line of the kernel filled up with zeros to a place's width.
  std::size_t line_;
  std::size_t line_pitch_;
  std::size_t filter_size_;
  Matrix filters_;  ///< Null if the input's gradient is not wanted.
  Matrix filter_gradients_;
  Matrix image_gradients_;
};

}  // namespace

void convolution_backward(const Stage& stage, const Pass& pass, const Gradients& gradients, Matrix weights) {
  ConvolutionBackward(stage, pass, gradients, weights).run();
}

}  // namespace deephinge::neural
