#include "deephinge/learn/rule_weights.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace deephinge::learn {
namespace {

constexpr double kLeastWeight = 1e-300;

/// The derivative of l2 · w² − λ ln w + entropy · w ln w.
double regulariser_slope(double weight, const WeightSettings& settings) {
  weight = std::max(weight, kLeastWeight);
  return 2 * settings.l2 * weight - settings.barrier / weight + settings.entropy * (1 + std::log(weight));
}

/// w ← w exp(−η ∂), and on the simplex divided by the sum.
void mirror_step(std::vector<double>& weights, std::span<const double> steps, bool simplex) {
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = std::log(std::max(weights[i], kLeastWeight)) - steps[i];
  double log_total = 0;
  if (simplex) {
    const double largest = std::ranges::max(weights);
    const auto add = [&](double total, double logarithm) { return total + std::exp(logarithm - largest); };
    log_total = largest + std::log(std::accumulate(weights.begin(), weights.end(), 0.0, add));
  }
  for (auto& weight : weights) weight = std::max(std::exp(weight - log_total), kLeastWeight);
}

/// w ← max(0, w − η ∂ − θ), where θ is 0, or on the simplex makes the sum 1.
void projected_step(std::vector<double>& weights, std::span<const double> steps, bool simplex) {
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] -= steps[i];
  auto descending = simplex ? weights : std::vector<double>();
  std::ranges::sort(descending, std::greater());
  double shift = 0;
  double total = 0;
  for (std::size_t kept = 1; kept <= descending.size(); ++kept) {
    total += descending[kept - 1];
    if (const double needed = (total - 1) / static_cast<double>(kept); descending[kept - 1] > needed) shift = needed;
  }
  for (auto& weight : weights) weight = std::max(weight - shift, 0.0);
}

}  // namespace

std::vector<double> written_weights(std::span<const rules::Rule> rules) {
  std::vector<double> weights(rules.size());
  std::ranges::transform(rules, weights.begin(), [](const rules::Rule& rule) { return rule.weight.value_or(0); });
  return weights;
}

std::vector<double> starting_weights(std::span<const rules::Rule> rules, std::vector<double> weights,
                                     const WeightSettings& settings) {
  if (settings.frozen) return weights;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (weights[rule] >= 0) continue;
    throw InputError(rules[rule].where,
                     "a negative weight cannot be learned; negate the rule instead, or set weights.frozen");
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (settings.simplex && total > 0) {
    for (auto& weight : weights) weight /= total;
  }
  return weights;
}

void step_weights(std::span<const rules::Rule> rules, std::span<double> weights, std::span<const double> gradient,
                  double rate, const WeightSettings& settings) {
  std::vector<std::size_t> learned;
  std::vector<double> values;
  std::vector<double> steps;
  double steepest = 0;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (rules[rule].weight.value_or(0) <= 0) continue;
    learned.push_back(rule);
    values.push_back(weights[rule]);
    steps.push_back(gradient[rule] + regulariser_slope(weights[rule], settings));
    steepest = std::max(steepest, std::abs(steps.back()));
  }
  if (learned.empty()) return;
  // The barrier's slope has no bound, so the step needs one.
  for (auto& step : steps) step *= rate * (steepest > settings.clip ? settings.clip / steepest : 1);
  (settings.update == WeightUpdate::mirror ? mirror_step : projected_step)(values, steps, settings.simplex);
  for (std::size_t i = 0; i < learned.size(); ++i) weights[learned[i]] = values[i];
}

}  // namespace deephinge::learn
