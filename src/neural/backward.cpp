// The backward pass through the stages, and the way of the parameters' gradients to the caller.
#include <algorithm>

#include "deephinge/neural/network.hpp"
#include "flush_denormals.hpp"
#include "pass.hpp"
#include "require.hpp"

namespace deephinge::neural {
namespace {

/// Where the parameters' gradient goes: that of all rows to `floats`, or else that of each part to `sum`.
struct Destination {
  std::span<const std::size_t> ends;
  std::span<float> floats;
  std::span<std::int64_t> sum;
  bool valid = true;
};

void weighted_backward(const Stage& stage, const Pass& pass, const Gradients& gradients, Destination& destination) {
  const bool dense = stage.kind == LayerSpec::Kind::dense;
  const std::size_t rows = stage.fan_in + 1;
  const std::size_t columns = stage.output.channels;
  const std::size_t pitch = pass.whole_vectors(columns);
  const bool in_place = !destination.floats.empty() && pitch == columns;
  const Matrix weights{
      in_place ? &destination.floats[stage.first_parameter] : pass.workspace.weight_gradient.reserve(rows * pitch),
      pitch};
  for_each_part(pass, destination.ends, [&](const Pass& part) {
    (dense ? dense_weight_gradient : convolution_backward)(stage, part, gradients.from(part.first_row), weights);
    if (destination.floats.empty()) {
      destination.valid &= accumulate_rows(weights, rows, columns, &destination.sum[stage.first_parameter]);
    } else if (!in_place) {
      copy_matrix(weights, rows, columns, {&destination.floats[stage.first_parameter], columns});
    }
  });
  if (dense && gradients.input.data) dense_input_gradient(stage, pass, gradients, destination.ends);
}

/// From the gradient of a stage's output to that of its input, which is null once no parameters are left.
Matrix stage_backward(const Stage& stage, const Pass& pass, Matrix output, Destination& destination) {
  const bool weighted = stage.fan_in > 0;
  if (!weighted && stage.window.kernel == 0) {
    activation_backward(stage, pass, output);
    return output;
  }
  Gradients gradients{.output = output};
  if (!weighted || stage.first_parameter > 0) {
    auto& [one, other] = pass.workspace.gradients;
    gradients.input = reserve_matrix(output.data == one.data() ? other : one, pass.rows, stage.input.size());
  }
  if (weighted) {
    weighted_backward(stage, pass, gradients, destination);
  } else {
    pool_backward(stage, pass, gradients);
  }
  return gradients.input;
}

void run_backward(const Plan& plan, const Pass& pass, std::span<const float> output_gradient,
                  Destination& destination) {
  const Shape shape = plan.stages.back().output;
  require(pass.parameters.size() == plan.parameter_count &&
              destination.floats.size() + destination.sum.size() == plan.parameter_count,
          "backward needs parameter_count() parameters and gradients");
  require(output_gradient.size() == pass.rows * shape.size(), "backward needs a gradient for each output");
  if (pass.rows == 0 || plan.parameter_count == 0) {
    std::ranges::fill(destination.floats, 0.0F);
    return;
  }

  const FlushDenormals flush;
  Matrix flow = reserve_matrix(pass.workspace.gradients[0], pass.rows, shape.size());
  pass.transpose_each_row({output_gradient.data(), shape.size()}, shape.channels, pixels(shape), flow);
  for (auto stage = plan.stages.rbegin(); flow.data != nullptr; ++stage) {
    flow = stage_backward(*stage, pass, flow, destination);
  }
}

Pass resume_pass(const Plan& plan, Recording* recording, std::span<const float> parameters) {
  require(recording != nullptr && recording->plan == &plan, "backward needs a tape of this network's forward");
  return start_pass(*recording, parameters);
}

}  // namespace

void Network::backward(std::span<const float> parameters, Tape& tape, std::span<const float> output_gradient,
                       std::span<float> gradient) const {
  const Pass pass = resume_pass(*plan_, tape.recording_.get(), parameters);
  Destination destination{.ends = {&pass.rows, 1}, .floats = gradient};
  run_backward(*plan_, pass, output_gradient, destination);
}

bool Network::add_gradients(std::span<const float> parameters, Tape& tape, std::span<const float> output_gradient,
                            std::span<const std::size_t> ends, std::span<std::int64_t> sum) const {
  const Pass pass = resume_pass(*plan_, tape.recording_.get(), parameters);
  require(!ends.empty() && std::ranges::is_sorted(ends) && ends.back() == pass.rows,
          "the parts must end in order, the last with the rows");
  Destination destination{.ends = ends, .sum = sum};
  run_backward(*plan_, pass, output_gradient, destination);
  return destination.valid;
}

}  // namespace deephinge::neural
