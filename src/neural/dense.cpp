// Dense layers, on dense or sparse rows.
#include "pass.hpp"

namespace deephinge::neural {
namespace {

/// The rows of the weights that one sparse row selects.
Places selected_weights(const Pass& pass, std::size_t row, std::size_t pitch) {
  const Recording& recording = pass.recording;
  const std::size_t start = pass.first_entry(row);
  const std::size_t count = pass.first_entry(row + 1) - start;
  return {{recording.columns.data() + start, count}, recording.values.data() + start, pitch, pitch};
}

}  // namespace

void dense_forward(const Stage& stage, const Pass& pass) {
  const ConstMatrix weights = pass.weights(stage);
  const ConstMatrix biases{weights[stage.fan_in], 0};
  const Matrix output = pass.output(stage);
  if (pass.reads_sparse(stage)) {
    copy_matrix(biases, pass.rows, weights.pitch, output);
    for (std::size_t row = 0; row < pass.rows; ++row) {
      pass.kernels.gather(selected_weights(pass, row, weights.pitch), weights.data, output[row]);
    }
    return;
  }
  const Matrix input = pass.input(stage);
  multiply({.left = input.data,
            .rows = pass.steps(0, pass.rows, input.pitch),
            .depth = pass.steps(1, stage.fan_in, 1),
            .right = weights,
            .columns = stage.output.channels,
            .start = biases,
            .result = output});
}

void dense_weight_gradient(const Stage& stage, const Pass& pass, const Gradients& gradients, Matrix weights) {
  std::fill_n(weights[stage.fan_in], weights.pitch, 0.0F);
  pass.kernels.add_rows(gradients.output, pass.rows, stage.output.channels, weights[stage.fan_in]);
  if (pass.reads_sparse(stage)) {
    std::fill_n(weights.data, stage.fan_in * weights.pitch, 0.0F);
    for (std::size_t row = 0; row < pass.rows; ++row) {
      const Places places = selected_weights(pass, row, weights.pitch);
      pass.kernels.scatter(places, {gradients.output[row], 0}, weights.data);
    }
    return;
  }
  const Matrix by_input = reserve_matrix(pass.workspace.terms, stage.fan_in, pass.rows);
  pass.kernels.transpose(pass.input(stage), pass.rows, stage.fan_in, by_input);
  multiply({.left = by_input.data,
            .rows = pass.steps(0, stage.fan_in, by_input.pitch),
            .depth = pass.steps(1, pass.rows, 1),
            .right = gradients.output,
            .columns = stage.output.channels,
            .result = weights});
}

void dense_input_gradient(const Stage& stage, const Pass& pass, const Gradients& gradients,
                          std::span<const std::size_t> ends) {
  constexpr std::size_t least_rows = 3;  // Fewer do not repay transposing the weights.
  const std::size_t units = stage.output.channels;
  const ConstMatrix weights = pass.stored_weights(stage);
  std::size_t most_rows = 0;
  for_each_part(pass, ends, [&](const Pass& part) { most_rows = std::max(most_rows, part.rows); });
  if (most_rows >= least_rows) {
    multiply({.left = gradients.output.data,
              .rows = pass.steps(0, pass.rows, gradients.output.pitch),
              .depth = pass.steps(1, units, 1),
              .right = weights,
              .transposed = true,
              .columns = stage.fan_in,
              .result = gradients.input});
  }
  for_each_part(pass, ends, [&](const Pass& part) {
    if (part.rows >= least_rows) return;
    for (std::size_t row = part.first_row; row < part.first_row + part.rows; ++row) {
      pass.kernels.dot_rows(weights, stage.fan_in, units, gradients.output[row], gradients.input[row]);
    }
  });
}

}  // namespace deephinge::neural
