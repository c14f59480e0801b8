// The stages that keep their input's shape.
#include <cmath>

#include "pass.hpp"

namespace deephinge::neural {
namespace {

/// Dropout is linear and its mask depends only on the keys, so this is both its forward and its backward pass.
void drop_values(const Stage& stage, const Pass& pass, Matrix values) {
  for (std::size_t row = 0; row < pass.rows; ++row) {
    const std::uint64_t key = pass.key(row, Draw::dropout, stage.number);
    pass.kernels.dropout(stage.rate, key, nullptr, {values[row], stage.input.size()});
  }
}

void drop_entries(const Stage& stage, const Pass& pass) {
  Recording& sparse = pass.recording;
  for (std::size_t row = 0; row < pass.rows; ++row) {
    const std::size_t start = pass.first_entry(row);
    pass.kernels.dropout(stage.rate, pass.key(row, Draw::dropout, stage.number), sparse.columns.data() + start,
                         {sparse.values.data() + start, pass.first_entry(row + 1) - start});
  }
}

void dropout_forward(const Stage& stage, const Pass& pass) {
  if (stage.target != stage.source) copy_matrix(pass.input(stage), pass.rows, stage.input.size(), pass.output(stage));
  if (!pass.training()) return;
  if (pass.reads_sparse(stage)) {
    drop_entries(stage, pass);
  } else {
    drop_values(stage, pass, pass.output(stage));
  }
}

std::pair<Kernels::Activation, Kernels::Derivative> activation_kernels(const Stage& stage, const Kernels& kernels) {
  if (stage.kind == LayerSpec::Kind::relu) return {kernels.relu, kernels.relu_backward};
  if (stage.kind == LayerSpec::Kind::sigmoid) return {kernels.sigmoid, kernels.sigmoid_backward};
  return {kernels.softmax, kernels.softmax_backward};
}

}  // namespace

void activation_forward(const Stage& stage, const Pass& pass) {
  if (stage.kind == LayerSpec::Kind::dropout) return dropout_forward(stage, pass);
  const Kernels::Activation activate = activation_kernels(stage, pass.kernels).first;
  const Matrix input = pass.input(stage);
  const Matrix output = pass.output(stage);
  for (std::size_t row = 0; row < pass.rows; ++row) activate(input[row], stage.input.size(), output[row]);
}

void activation_backward(const Stage& stage, const Pass& pass, Matrix gradient) {
  if (stage.kind == LayerSpec::Kind::dropout) {
    if (pass.training()) drop_values(stage, pass, gradient);
    return;
  }
  const Kernels::Derivative derive = activation_kernels(stage, pass.kernels).second;
  const Matrix output = pass.output(stage);
  for (std::size_t row = 0; row < pass.rows; ++row) derive(output[row], stage.input.size(), gradient[row]);
}

void noisy_forward(const Stage& stage, const Pass& pass, float scale) {
  const Kernels::Activation activate = activation_kernels(stage, pass.kernels).first;
  const Matrix input = pass.input(stage);
  const Matrix output = pass.output(stage);
  for (std::size_t row = 0; row < pass.rows; ++row) {
    Random random(pass.key(row, Draw::logits));
    for (std::size_t i = 0; i < stage.input.size(); ++i) {
      const double uniform = random.uniform();
      const double odds = stage.kind == LayerSpec::Kind::softmax ? -1 / std::log(uniform) : uniform / (1 - uniform);
      output[row][i] = input[row][i] + scale * std::log(static_cast<float>(odds));
    }
    activate(output[row], stage.input.size(), output[row]);
  }
}

}  // namespace deephinge::neural
