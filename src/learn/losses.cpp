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

/// L(y*), a loss on the prediction itself. Let y(ε) minimise E(y) + ε ∇L(y*)·y. Because second derivatives commute,
/// the derivative of L(y*) by any parameter of E is the rate at which ∂E(y(ε)) changes with ε.
template <Mismatch (*mismatch)(double, double)>
Gradient on_prediction(States& states, const TrainingSettings& settings) {
  const auto& prediction = states.map();
  std::vector<double> tilt(prediction.values.size());
  double cost = 0;
  for (const auto& [variable, truth] : states.truth()) {
    const auto found = mismatch(prediction.values[index(variable)], truth);
    cost += found.cost;
    tilt[index(variable)] = settings.perturbation * found.slope;
  }
  Gradient gradient{0, std::vector(prediction.potentials.size(), 0.0),
                    std::vector(prediction.input_gradient.size(), 0.0)};
  gradient.add(1 / settings.perturbation, gradient_at(states.tilted(tilt)) - gradient_at(prediction)).value = cost;
  if (settings.energy_share > 0) gradient.add(settings.energy_share, energy(states, settings));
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

}  // namespace deephinge::learn
