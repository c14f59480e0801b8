#include "deephinge/learn/losses.hpp"

#include <algorithm>

namespace deephinge::learn {

Gradient& Gradient::add(double factor, const Gradient& other) {
  value += factor * other.value;
  for (std::size_t rule = 0; rule < weights.size(); ++rule) weights[rule] += factor * other.weights[rule];
  for (std::size_t input = 0; input < inputs.size(); ++input) inputs[input] += factor * other.inputs[input];
  return *this;
}

Gradient gradient_at(const solve::Solution& state) { return {state.energy, state.potentials, state.input_gradient}; }

void SolveCounts::count(const solve::Solution& solution) {
  add({1, static_cast<std::int64_t>(solution.sweeps), solution.status == solve::Status::not_converged ? 1 : 0});
}

void SolveCounts::add(const SolveCounts& other) {
  solves += other.solves;
  sweeps += other.sweeps;
  not_converged += other.not_converged;
}

void States::start(const Labelling& labelling, const solve::Values& values, const solve::Options& options,
                   WarmStarts* warm) {
  labelling_ = &labelling;
  values_ = values;
  options_ = options;
  warm_ = warm;
  own_start_.state.clear();
  conflict_.reset();
  counts_ = {};
}

const solve::Solution& States::run(const solve::Problem& problem, const solve::Values& values, solve::Solution& state,
                                   solve::WarmStart* warm) {
  solve::solve(problem, values, options_, state, warm);
  counts_.count(state);
  if (state.status == solve::Status::infeasible) conflict_ = state.conflict;
  return state;
}

const solve::Solution& States::latent() {
  auto* warm = warm_ != nullptr ? &warm_->latent : nullptr;
  if (labelling_->problem) return run(*labelling_->problem, values_, latent_, warm);
  return run(solve::Problem(labelling_->structure->program, labelling_->pins), values_, latent_, warm);
}

const solve::Solution& States::map() {
  return run(labelling_->structure->problem.value(), values_, map_, &map_start());
}

const solve::Solution& States::refined_map(double gap, double violation) {
  options_.gap = std::min(options_.gap, gap);
  options_.violation = std::min(options_.violation, violation);
  return map();
}

const solve::Solution& States::tilted(std::span<const double> tilt) {
  auto from_map = map_start();
  return run(labelling_->structure->problem.value(), {values_.weights, values_.inputs, tilt}, tilted_, &from_map);
}

}  // namespace deephinge::learn
