// The memory of a forward or backward pass, and the stages' functions that work on it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "deephinge/base/random.hpp"
#include "kernels.hpp"
#include "plan.hpp"
#include "threads.hpp"

namespace deephinge::neural {

/// The content of a tape.
struct Recording {
  const Plan* plan = nullptr;  ///< Null until a forward pass has finished.
  std::size_t rows = 0;
  std::vector<std::uint64_t> keys;  ///< Empty unless training. Dropout draws its masks again from them.
  std::vector<Buffer<float>> activations;
  std::vector<Buffer<std::uint32_t>> winners;  ///< For each max-pool, where in the padded input each output arose.

  /// A sparse input stays in compressed rows, in place of activation 0.
  bool sparse = false;
  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> columns;
  std::vector<float> values;  ///< With a spare vector at the end.
};

/// One thread's scratch. Nothing in it outlives a pass, and only `gradients` outlives a stage.
struct Workspace {
  std::array<Buffer<float>, 2> gradients;
  Buffer<float> weights, weight_gradient, transposed_gradient, images, image_gradient, outputs, terms;
  Buffer<std::uint32_t> indices;
  std::array<Buffer<std::size_t>, 2> offsets;
};

/// What a row's key is used for. A dropout stage adds its number to the last.
enum class Draw : std::uint8_t { warp, logits, dropout };

struct Pass {
  const Kernels& kernels;
  Workspace& workspace;
  Recording& recording;
  std::span<const float> parameters;
  std::size_t rows;
  std::size_t first_row = 0;  ///< Among the recording's.

  /// The pass over some of these rows.
  Pass part(std::size_t first, std::size_t count) const {
    return {kernels, workspace, recording, parameters, count, first_row + first};
  }

  Matrix activation(std::size_t number, Shape shape) const {
    return reserve_matrix(recording.activations[number], recording.rows, shape.size()).from(first_row);
  }
  Matrix input(const Stage& stage) const { return activation(stage.source, stage.input); }
  Matrix output(const Stage& stage) const { return activation(stage.target, stage.output); }
  Strided<std::uint32_t> winners(const Stage& stage) const {
    return reserve_matrix(recording.winners[stage.number], recording.rows, stage.output.size()).from(first_row);
  }
  /// Where a sparse row's entries begin, and those of the row before it end.
  std::size_t first_entry(std::size_t row) const { return recording.starts[first_row + row]; }

  bool training() const { return !recording.keys.empty(); }
  bool reads_sparse(const Stage& stage) const { return recording.sparse && stage.source == 0; }
  std::uint64_t key(std::size_t row, Draw draw, std::size_t number = 0) const {
    return derive_key(recording.keys[first_row + row], static_cast<std::size_t>(draw) + number);
  }

  std::size_t whole_vectors(std::size_t count) const { return round_up(count, kernels.lanes); }

  /// The table 0, step, 2·step, ... Tables that are in use together take different slots.
  Offsets steps(std::size_t slot, std::size_t count, std::size_t step) const {
    std::size_t* table = workspace.offsets[slot].reserve(count);
    for (std::size_t i = 0; i < count; ++i) table[i] = i * step;
    return {table, count};
  }

  ConstMatrix stored_weights(const Stage& stage) const {
    return {&parameters[stage.first_parameter], stage.output.channels};
  }

  /// A stage's weights and biases in rows of whole vectors: where they lie if they are so already, else a copy.
  ConstMatrix weights(const Stage& stage) const {
    const ConstMatrix stored = stored_weights(stage);
    const std::size_t pitch = whole_vectors(stored.pitch);
    if (pitch == stored.pitch) return stored;
    const Matrix copy{workspace.weights.reserve((stage.fan_in + 1) * pitch), pitch};
    copy_matrix(stored, stage.fan_in + 1, stored.pitch, copy);
    return copy;
  }

  /// Transposes each row, read as a matrix of `height` by `width`.
  void transpose_each_row(ConstMatrix from, std::size_t height, std::size_t width, Matrix to) const {
    if (height == 1 || width == 1) return copy_matrix(from, rows, height * width, to);
    for (std::size_t row = 0; row < rows; ++row) {
      kernels.transpose({from[row], width}, height, width, {to[row], height});
    }
  }
};

/// Over all of the recording's rows, in this thread's workspace.
Pass start_pass(Recording& recording, std::span<const float> parameters);

/// Calls `body` with a pass over the rows up to each of `ends`, from the end before.
template <class Body>
void for_each_part(const Pass& pass, std::span<const std::size_t> ends, const Body& body) {
  std::size_t first = 0;
  for (const std::size_t end : ends) {
    if (end > first) body(pass.part(first, end - first));
    first = end;
  }
}

/// The gradients of a stage's rows. The first is given, and the other is to be overwritten.
struct Gradients {
  ConstMatrix output;
  Matrix input;  ///< Null if no earlier stage has parameters.

  Gradients from(std::size_t row) const { return {output.from(row), input.from(row)}; }
};

/// Fills activation 0, or the recording's compressed rows.
void load_inputs(const Plan& plan, const Inputs& inputs, const Warp& warp, const Pass& pass);

void dense_forward(const Stage& stage, const Pass& pass);
/// Overwrites `weights`, which is laid out as Pass::weights.
void dense_weight_gradient(const Stage& stage, const Pass& pass, const Gradients& gradients, Matrix weights);
/// With the bits of a separate pass over each part.
void dense_input_gradient(const Stage& stage, const Pass& pass, const Gradients& gradients,
                          std::span<const std::size_t> ends);

void convolution_forward(const Stage& stage, const Pass& pass);
/// Gives both the input's gradient and that of the weights.
void convolution_backward(const Stage& stage, const Pass& pass, const Gradients& gradients, Matrix weights);

void pool_forward(const Stage& stage, const Pass& pass);
void pool_backward(const Stage& stage, const Pass& pass, const Gradients& gradients);

/// ReLU, sigmoid, softmax and dropout. Their backward pass works in place.
void activation_forward(const Stage& stage, const Pass& pass);
void activation_backward(const Stage& stage, const Pass& pass, Matrix gradient);

/// A softmax with Gumbel noise on its input, or a sigmoid with logistic noise.
void noisy_forward(const Stage& stage, const Pass& pass, float scale);

}  // namespace deephinge::neural
