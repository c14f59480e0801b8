#include "deephinge/learn/rule_weights.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

namespace deephinge::learn {
namespace {

std::vector<double> stepped(std::vector<double> weights, const std::vector<double>& gradient, double rate,
                            const WeightSettings& settings) {
  std::vector<rules::Rule> rules(weights.size());
  for (std::size_t i = 0; i < rules.size(); ++i) rules[i].weight = weights[i] > 0 ? std::optional(1.0) : std::nullopt;
  step_weights(rules, weights, gradient, rate, settings);
  return weights;
}

auto near_each(const std::vector<double>& expected) { return testing::Pointwise(testing::DoubleNear(1e-12), expected); }

TEST(RuleWeights, TakeTheMirrorStepOfTheFormulaAndLeaveHardRulesOut) {
  const double first = 0.25 * std::exp(-0.5 * (3 - 0.2 / 0.25));
  const double second = 0.75 * std::exp(-0.5 * (1 - 0.2 / 0.75));
  EXPECT_THAT(stepped({0.25, 0, 0.75}, {3, 9, 1}, 0.5, {.barrier = 0.2}),
              near_each({first / (first + second), 0, second / (first + second)}));
  EXPECT_THAT(stepped({0.25, 0.75}, {3, 1}, 0.5, {.simplex = false, .barrier = 0.2}), near_each({first, second}));
}

TEST(RuleWeights, ProjectOntoTheSimplex) {
  const WeightSettings settings{.update = WeightUpdate::projected, .barrier = 0};
  EXPECT_THAT(stepped({0.5, 0.3, 0.2}, {0, 1, 9}, 0.1, settings), near_each({0.65, 0.35, 0}));
}

TEST(RuleWeights, ComeBackFromNearlyZeroInBoundedSteps) {
  const auto weights = stepped({1e-200, 1}, {0, 0}, 0.1, {.barrier = 1, .clip = 25});
  EXPECT_NEAR(weights[0] / 1e-200, std::exp(2.5), 1e-9);
}

TEST(RuleWeights, SettleWhereTheBarrierBalancesThePotentials) {
  // At the least of w·Φ − λ Σ ln w on the simplex, Φ − λ / w is the same for every rule.
  const std::vector<double> potentials{2, 0.5, 1};
  std::vector<double> weights(3, 1.0 / 3);
  for (int step = 0; step < 2000; ++step) weights = stepped(weights, potentials, 0.1, {.barrier = 0.2});
  for (const std::size_t rule : {1, 2}) EXPECT_NEAR(potentials[rule] - 0.2 / weights[rule], 2 - 0.2 / weights[0], 1e-9);
}

}  // namespace
}  // namespace deephinge::learn
