#include "deephinge/neural/network.hpp"

#include <bit>
#include <cmath>

#include "flush_denormals.hpp"
#include "pass.hpp"
#include "require.hpp"

namespace deephinge::neural {
namespace {

Pass start_pass(Recording& recording, std::span<const float> parameters) {
  thread_local Workspace workspace;
  return {kernels(), workspace, recording, parameters, recording.rows};
}

void stage_forward(const Stage& stage, const Pass& pass, float noise) {
  using enum LayerSpec::Kind;
  if (stage.kind == convolution) return convolution_forward(stage, pass);
  if (stage.kind == dense) return dense_forward(stage, pass);
  if (stage.kind == max_pool || stage.kind == average_pool) return pool_forward(stage, pass);
  if ((stage.kind == softmax || stage.kind == sigmoid) && noise != 0) return noisy_forward(stage, pass, noise);
  activation_forward(stage, pass);
}

/// The counterpart of Pass::weights: the gradient goes straight to its place if its rows are whole vectors.
void weighted_backward(const Stage& stage, const Pass& pass, Gradients gradients, std::span<float> gradient) {
  const Matrix stored{&gradient[stage.first_parameter], stage.output.channels};
  const std::size_t pitch = pass.whole_vectors(stored.pitch);
  const bool copies = pitch != stored.pitch;
  gradients.weights = {copies ? pass.workspace.weight_gradient.reserve((stage.fan_in + 1) * pitch) : stored.data,
                       pitch};
  (stage.kind == LayerSpec::Kind::dense ? dense_backward : convolution_backward)(stage, pass, gradients);
  if (copies) copy_matrix(gradients.weights, stage.fan_in + 1, stored.pitch, stored);
}

/// From the gradient of a stage's output to that of its input, which is null once no parameters are left.
Matrix stage_backward(const Stage& stage, const Pass& pass, Matrix output, std::span<float> gradient) {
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
    weighted_backward(stage, pass, gradients, gradient);
  } else {
    pool_backward(stage, pass, gradients);
  }
  return gradients.input;
}

/// Transposes each row, read as a matrix of `height` by `width`.
void transpose_each_row(const Pass& pass, ConstMatrix from, std::size_t height, std::size_t width, Matrix to) {
  if (height == 1 || width == 1) return copy_matrix(from, pass.rows, height * width, to);
  for (std::size_t row = 0; row < pass.rows; ++row) {
    pass.kernels.transpose({from[row], width}, height, width, {to[row], height});
  }
}

}  // namespace

Tape::Tape() = default;
Tape::Tape(Tape&& other) noexcept = default;
Tape& Tape::operator=(Tape&& other) noexcept = default;
Tape::~Tape() = default;

Network::Network(const NetworkSpec& spec, Shape input) : plan_(std::make_shared<Plan>(make_plan(spec, input))) {}

Shape Network::input() const { return plan_->input; }
std::size_t Network::outputs() const { return plan_->stages.back().output.size(); }
std::size_t Network::parameter_count() const { return plan_->parameter_count; }
const std::vector<Tensor>& Network::tensors() const { return plan_->tensors; }

std::size_t Network::preferred_rows(double density) const {
  // A call moves every parameter and its gradient a few times. This many uses of each make that about a tenth.
  constexpr double uses = 96;
  auto multiplications = static_cast<double>(plan_->multiplications);
  if (plan_->takes_sparse) multiplications -= (1 - density) * static_cast<double>(tensors().front().size);
  const double rows = uses * static_cast<double>(parameter_count()) / std::max(multiplications, 1.0);
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(rows, 16.0, 1024.0)));
}

void Network::initialise(std::span<float> parameters, std::uint64_t key) const {
  require(parameters.size() == parameter_count(), "initialise needs parameter_count() parameters");
  Random random(key);
  for (const Stage& stage : plan_->stages) {
    if (stage.fan_in == 0) continue;
    const double bound = 1 / std::sqrt(static_cast<double>(stage.fan_in));
    for (float& value : parameters.subspan(stage.first_parameter, (stage.fan_in + 1) * stage.output.channels)) {
      value = static_cast<float>(random.uniform(-bound, bound));
    }
  }
}

void Network::forward(std::span<const float> parameters, const Inputs& inputs, const Noise& noise, Tape& tape,
                      std::span<float> outputs) const {
  const std::size_t rows = inputs.rows.size();
  require(parameters.size() == parameter_count(), "forward needs parameter_count() parameters");
  require(outputs.size() == rows * this->outputs(), "forward needs room for outputs() values a row");
  require(!noise.training || noise.keys.size() == rows, "training needs one key a row");
  const Stage& last = plan_->stages.back();
  if (!tape.recording_) tape.recording_ = std::make_unique<Recording>();
  Recording& recording = *tape.recording_;
  recording.plan = nullptr;
  recording.rows = rows;
  recording.keys.assign(noise.keys.begin(), noise.training ? noise.keys.end() : noise.keys.begin());
  recording.activations.resize(std::max(recording.activations.size(), last.target + 1));
  recording.winners.resize(std::max(recording.winners.size(), plan_->stages.size()));

  const FlushDenormals flush;
  const Pass pass = start_pass(recording, parameters);
  load_inputs(*plan_, inputs, noise.warp, pass);
  for (const Stage& stage : plan_->stages) {
    stage_forward(stage, pass, noise.training && &stage == &last ? noise.gumbel : 0);
  }
  transpose_each_row(pass, pass.output(last), pixels(last.output), last.output.channels,
                     {outputs.data(), this->outputs()});
  recording.plan = plan_.get();
}

void Network::backward(std::span<const float> parameters, Tape& tape, std::span<const float> output_gradient,
                       std::span<float> gradient) const {
  require(tape.recording_ && tape.recording_->plan == plan_.get(), "backward needs a tape of this network's forward");
  require(parameters.size() == parameter_count() && gradient.size() == parameter_count(),
          "backward needs parameter_count() parameters and gradients");
  require(output_gradient.size() == tape.recording_->rows * outputs(), "backward needs a gradient for each output");
  if (output_gradient.empty() || gradient.empty()) return std::fill(gradient.begin(), gradient.end(), 0.0F);

  const FlushDenormals flush;
  const Pass pass = start_pass(*tape.recording_, parameters);
  const Shape shape = plan_->stages.back().output;
  Matrix flow = reserve_matrix(pass.workspace.gradients[0], pass.rows, outputs());
  transpose_each_row(pass, {output_gradient.data(), outputs()}, shape.channels, pixels(shape), flow);
  for (auto stage = plan_->stages.rbegin(); flow.data != nullptr; ++stage) {
    flow = stage_backward(*stage, pass, flow, gradient);
  }
}

}  // namespace deephinge::neural
