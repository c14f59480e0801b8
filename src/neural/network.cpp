#include "deephinge/neural/network.hpp"

#include <bit>
#include <cmath>

#include "flush_denormals.hpp"
#include "pass.hpp"
#include "require.hpp"

namespace deephinge::neural {
namespace {

void stage_forward(const Stage& stage, const Pass& pass, float noise) {
  using enum LayerSpec::Kind;
  if (stage.kind == convolution) return convolution_forward(stage, pass);
  if (stage.kind == dense) return dense_forward(stage, pass);
  if (stage.kind == max_pool || stage.kind == average_pool) return pool_forward(stage, pass);
  if ((stage.kind == softmax || stage.kind == sigmoid) && noise != 0) return noisy_forward(stage, pass, noise);
  activation_forward(stage, pass);
}

/// The rows whose forward pass takes as many multiplications as there are parameters.
double rows_per_use(const Plan& plan, double density) {
  auto multiplications = static_cast<double>(plan.multiplications);
  if (plan.takes_sparse) multiplications -= (1 - density) * static_cast<double>(plan.tensors.front().size);
  return static_cast<double>(plan.parameter_count) / std::max(multiplications, 1.0);
}

}  // namespace

Pass start_pass(Recording& recording, std::span<const float> parameters) {
  thread_local Workspace workspace;
  return {kernels(), workspace, recording, parameters, recording.rows};
}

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
  // A part moves every parameter and its gradient a few times. This many uses of each make that about a tenth.
  constexpr double uses = 96;
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(uses * rows_per_use(*plan_, density), 16.0, 1024.0)));
}

std::size_t Network::preferred_parts(double density) const {
  constexpr double uses = 1024;  // Beyond which reading the weights no longer counts.
  constexpr double tape_values = 1 << 23;
  constexpr double most_parts = 8;
  const double rows = std::min(uses * rows_per_use(*plan_, density), tape_values / static_cast<double>(plan_->values));
  return static_cast<std::size_t>(std::clamp(rows / static_cast<double>(preferred_rows(density)), 1.0, most_parts));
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
  pass.transpose_each_row(pass.output(last), pixels(last.output), last.output.channels,
                          {outputs.data(), this->outputs()});
  recording.plan = plan_.get();
}

}  // namespace deephinge::neural
