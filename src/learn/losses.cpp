#include "deephinge/learn/losses.hpp"

#include <algorithm>
#include <cmath>

namespace deephinge::learn {
namespace {

/// E(z*): how badly the labelled state fits the rules.
Gradient energy(States& states, const TrainingSettings& /*settings*/) { return gradient_at(states.latent()); }

/// E(z*) − E(y*): how much worse the labelled state is than the model's own best guess.
Gradient structured_perceptron(States& states, const TrainingSettings& /*settings*/) {
  return gradient_at(states.latent()) - gradient_at(states.map());
}

/// The cost of predicting a value, and its derivative.
struct Mismatch {
  double cost;
  double slope;
};

Mismatch squared_error(double value, double truth) { return {(value - truth) * (value - truth), 2 * (value - truth)}; }

/// With the value drawn in from 0 and 1 by `margin`, which bounds the slope.
Mismatch cross_entropy_within(double margin, double value, double truth) {
  const double inside = margin + (1 - 2 * margin) * value;
  return {-truth * std::log(inside) - (1 - truth) * std::log1p(-inside),
          (1 - 2 * margin) * (inside - truth) / (inside * (1 - inside))};
}

/// A MAP state is often exactly 0 or 1, so its margin is wide.
Mismatch cross_entropy(double value, double truth) { return cross_entropy_within(1e-2, value, truth); }

/// L(y) over the labelled targets, and ∇L(y) for every target.
struct Misfit {
  double cost = 0;
  std::vector<double> slopes;
  double steepest = 0;
};

Misfit misfit_of(Mismatch (*mismatch)(double, double), const solve::Solution& state,
                 std::span<const solve::Pin> truth) {
  Misfit misfit{.slopes = std::vector<double>(state.values.size())};
  for (const auto& [variable, value] : truth) {
    const auto [cost, slope] = mismatch(state.values[index(variable)], value);
    misfit.cost += cost;
    misfit.slopes[index(variable)] = slope;
    misfit.steepest = std::max(misfit.steepest, std::abs(slope));
  }
  return misfit;
}

/// The largest entry of a tilt, and the accuracy that two solves need for their difference to show its effect.
struct Probe {
  double force;
  double gap;
  double violation;
};

/// A force f moves a target that weight w holds by about f / w, and lowers the energy by about f² / w. So the force
/// lets the lightest rule give way by `perturbation`, and the solves' errors are a small part of what the heaviest
/// gives.
Probe probe_for(std::span<const double> weights, double energy, double perturbation) {
  constexpr double kRelativeError = 1e-3;
  // Rounding hides a smaller gap, and with it the effect of a force that suits a still lighter rule.
  constexpr double kLeastGap = 1e-13;
  constexpr double kWidestRatio = 1e3;
  double lightest = HUGE_VAL;
  double heaviest = 0;
  for (const double weight : weights) {
    if (weight != 0) lightest = std::min(lightest, std::abs(weight));
    heaviest = std::max(heaviest, std::abs(weight));
  }
  if (heaviest == 0) lightest = heaviest = 1;
  const double force = perturbation * std::max(lightest, heaviest / kWidestRatio);
  const double error = kRelativeError * force / heaviest;
  const double gap = error * error * heaviest / std::max(heaviest, std::abs(energy));
  return {force, std::max(gap, kLeastGap), std::max(error, kLeastGap)};
}

/// L(y*), a loss on the prediction itself. Let y(ε) minimise E(y) + ε ∇L(y*)·y. Because second derivatives commute,
/// the derivative of L(y*) by any parameter of E is the rate at which ∂E(y(ε)) changes with ε.
template <Mismatch (*mismatch)(double, double)>
Gradient on_prediction(States& states, const TrainingSettings& settings) {
  const auto& rough = states.map();
  Gradient gradient{0, std::vector(rough.potentials.size(), 0.0), std::vector(rough.input_gradient.size(), 0.0)};
  if (settings.energy_share > 0) gradient.add(settings.energy_share, energy(states, settings));
  if (states.conflict() || states.truth().empty()) return gradient;

  const auto [force, gap, violation] = probe_for(states.weights(), rough.energy, settings.perturbation);
  const auto& prediction = states.refined_map(gap, violation);
  auto [cost, tilt, steepest] = misfit_of(mismatch, prediction, states.truth());
  if (steepest > 0) {
    for (auto& slope : tilt) slope = slope / steepest * force;
    auto change = gradient_at(states.tilted(tilt)) - gradient_at(prediction);
    change.value = 0;
    gradient.add(steepest / force, change);
  }
  gradient.value += cost;
  return gradient;
}

}  // namespace

Loss loss_of(const TrainingSettings& settings) {
  if (settings.loss == LossKind::energy) return {energy, true, false, 1};
  if (settings.loss == LossKind::structured_perceptron) return {structured_perceptron, true, true, 0};
  return {settings.loss == LossKind::squared_error ? on_prediction<squared_error> : on_prediction<cross_entropy>,
          settings.energy_share > 0, true, settings.energy_share};
}

void add_supervision(double factor, std::span<const solve::Pin> truth, std::span<const double> inputs,
                     Gradient& gradient) {
  if (factor == 0) return;
  for (const auto& [input, value] : truth) {
    const auto [cost, slope] = cross_entropy_within(1e-6, inputs[index(input)], value);
    gradient.value += factor * cost;
    gradient.inputs[index(input)] += factor * slope;
  }
}

void add_sharpening(double factor, std::span<const double> deep_atoms, Gradient& gradient) {
  if (factor == 0) return;
  for (std::size_t input = 0; input < deep_atoms.size(); ++input) {
    gradient.value += factor * deep_atoms[input] * (1 - deep_atoms[input]);
    gradient.inputs[input] += factor * (1 - 2 * deep_atoms[input]);
  }
}

}  // namespace deephinge::learn
