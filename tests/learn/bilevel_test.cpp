// The losses on the prediction, and the terms on deep atoms, against finite differences of their definitions.
#include <gtest/gtest.h>

#include <cmath>

#include "deephinge/base/random.hpp"
#include "deephinge/learn/losses.hpp"

namespace deephinge::learn {
namespace {

using solve::RowKind;

/// A random program in which the first group ties each variable to an input, and each other group has two rows.
class Bilevel {
 public:
  static constexpr std::uint32_t kVariables = 5;

  Bilevel(std::uint64_t seed, const std::vector<RowKind>& kinds, double scale = 1) : random_(seed) {
    auto& program = structure_.program;
    program = {.variables = kVariables, .inputs = kVariables, .kinds = kinds};
    for (std::uint32_t variable = 0; variable < kVariables; ++variable) {
      inputs.push_back(random_.uniform(0.1, 0.9));
      program.add_term(AtomId{variable}, 1);
      program.add_term(AtomId{kVariables + variable}, -1);
      program.end_row(RuleId{0}, 0);
    }
    for (std::uint32_t group = 0; group < kinds.size(); ++group) {
      weights.push_back(solve::is_hard(kinds[group]) ? 0 : scale * random_.uniform(0.2, 1));
      for (int row = 0; row < (group == 0 ? 0 : kinds[group] == RowKind::equality ? 1 : 2); ++row) add_row(group);
    }
    structure_.problem.emplace(program);
    labelling_ = {&structure_, {{AtomId{0}, 1}, {AtomId{1}, 0}, {AtomId{2}, 0.7}}};
  }

  /// As the trainer finds it.
  Gradient gradient(const TrainingSettings& settings) const {
    States states;
    const solve::Options options{.gap = settings.tolerance, .violation = settings.tolerance, .polish = false};
    states.start(labelling_, {weights, inputs}, options);
    auto found = loss_of(settings).gradient(states, settings);
    EXPECT_EQ(states.counts().not_converged, 0);
    return found;
  }

  double loss(LossKind kind) const {
    solve::Solution state;
    solve::solve(*structure_.problem, {weights, inputs}, {.gap = 1e-14, .violation = 1e-11}, state);
    double total = 0;
    for (const auto& [variable, truth] : labelling_.pins) {
      const double value = state.values[index(variable)];
      const double inside = 0.01 + 0.98 * value;
      total += kind == LossKind::squared_error ? std::pow(value - truth, 2)
                                               : -truth * std::log(inside) - (1 - truth) * std::log(1 - inside);
    }
    return total;
  }

  /// The gradient's distance from central differences, relative to their size. Weights count by their logarithms.
  double error(const TrainingSettings& settings) {
    constexpr double kStep = 1e-3;
    const auto found = gradient(settings);
    double distance = std::abs(found.value - loss(settings.loss));
    double size = 1;
    const auto compare = [&](double& number, double unit, double derivative) {
      const double before = std::exchange(number, number + kStep * unit);
      const double above = loss(settings.loss);
      number = before - kStep * unit;
      const double expected = (above - loss(settings.loss)) / (2 * kStep);
      number = before;
      distance = std::hypot(distance, unit * derivative - expected);
      size = std::max(size, std::abs(expected));
    };
    for (std::size_t i = 0; i < weights.size(); ++i) compare(weights[i], weights[i], found.weights[i]);
    for (std::size_t i = 0; i < inputs.size(); ++i) compare(inputs[i], 1, found.inputs[i]);
    return distance / size;
  }

  std::vector<double> weights;
  std::vector<double> inputs;

 private:
  /// The row is 0 where all variables are 0.5, so the hard rows can hold together.
  void add_row(std::uint32_t group) {
    auto& program = structure_.program;
    const auto first = static_cast<std::uint32_t>(random_.below(kVariables));
    const auto second = static_cast<std::uint32_t>((first + 1 + random_.below(kVariables - 1)) % kVariables);
    const std::size_t input = random_.below(kVariables);
    const double factor = random_.uniform(0.5, 1.5);
    program.add_term(AtomId{first}, 1);
    program.add_term(AtomId{second}, -factor);
    program.add_term(static_cast<AtomId>(kVariables + input), 0.5);
    const double slack = program.kinds[group] == RowKind::equality ? 0 : random_.uniform(0, 0.1);
    program.end_row(RuleId{group}, 0.5 * (factor - 1 - inputs[input]) - slack);
  }

  Random random_;
  Structure structure_;
  Labelling labelling_;
};

const std::vector kSquaredRows{RowKind::square, RowKind::squared_hinge, RowKind::square};
const std::vector kMixedRows{RowKind::square, RowKind::hinge, RowKind::absolute, RowKind::squared_hinge};
const std::vector kHardRows{RowKind::square, RowKind::hinge, RowKind::inequality, RowKind::equality};
const std::vector kLinearRows{RowKind::absolute, RowKind::hinge, RowKind::inequality};

/// The loss has corners, and within a perturbation of one the two sides' derivatives mix. So a tenth may differ.
void expect_derivatives(TrainingSettings settings, double scale, double most_error) {
  constexpr std::size_t kPrograms = 30;
  for (const auto loss : {LossKind::squared_error, LossKind::binary_cross_entropy}) {
    settings.loss = loss;
    for (const auto& kinds : {kSquaredRows, kMixedRows, kHardRows, kLinearRows}) {
      std::vector<double> errors;
      for (std::size_t seed = 0; seed < kPrograms; ++seed) {
        errors.push_back(Bilevel(seed, kinds, scale).error(settings));
      }
      std::ranges::sort(errors);
      EXPECT_LT(errors[kPrograms - 1 - kPrograms / 10], most_error)
          << "loss " << index(loss) << ", kinds " << testing::PrintToString(kinds) << ", scale " << scale << ": "
          << testing::PrintToString(errors);
    }
  }
}

TEST(Bilevel, DefaultSettingsGiveTheDerivativesByWeightsAndDeepAtoms) { expect_derivatives({}, 1, 0.02); }

TEST(Bilevel, TheDerivativesHoldAtAnyScaleOfTheWeights) {
  for (const double scale : {1e-5, 1e5}) expect_derivatives({}, scale, 0.02);
}

TEST(Bilevel, TheDerivativesHoldAtAnyTolerance) { expect_derivatives({.tolerance = 1}, 1, 0.02); }

TEST(Bilevel, ASmallerPerturbationIsMoreExact) { expect_derivatives({.perturbation = 1e-3}, 1, 0.004); }

TEST(Bilevel, TheDerivativesHoldWhenOneRuleIsFarLighterThanTheRest) {
  for (std::size_t light = 0; light < kSquaredRows.size(); ++light) {
    Bilevel example(3, kSquaredRows);
    example.weights[light] = 1e-3;
    EXPECT_LT(example.error({.loss = LossKind::squared_error}), 0.02) << light;
  }
}

/// |y − g| holds y at g until the tilt exceeds the weight. Then y jumps towards its truth, and the rule is blamed.
TEST(Bilevel, LinearRulesLearnTheirWeightsOnlyFromALargePerturbation) {
  const Bilevel example(1, {RowKind::absolute});
  EXPECT_NEAR(example.gradient({.loss = LossKind::squared_error}).weights[0], 0, 1e-3);
  EXPECT_GT(example.gradient({.loss = LossKind::squared_error, .perturbation = 3}).weights[0], 0.1);
}

TEST(Bilevel, AnEnergyShareAddsThatMultipleOfTheEnergyLoss) {
  const Bilevel example(2, kSquaredRows);
  const auto expected =
      example.gradient({.loss = LossKind::squared_error}).add(0.3, example.gradient({.loss = LossKind::energy}));
  const auto found = example.gradient({.loss = LossKind::squared_error, .energy_share = 0.3});
  EXPECT_NEAR(found.value, expected.value, 1e-9);
  for (std::size_t i = 0; i < found.weights.size(); ++i) EXPECT_NEAR(found.weights[i], expected.weights[i], 1e-9);
  for (std::size_t i = 0; i < found.inputs.size(); ++i) EXPECT_NEAR(found.inputs[i], expected.inputs[i], 1e-9);
}

TEST(DeepAtomTerms, SupervisionIsTheCrossEntropyOfTheLabelledAtoms) {
  Gradient gradient{1, {}, {0, 0, 0}};
  add_supervision(2, std::vector<solve::Pin>{{AtomId{0}, 1}, {AtomId{2}, 0}}, std::vector{0.25, 0.5, 0.6}, gradient);
  EXPECT_NEAR(gradient.value, 1 - 2 * std::log(0.25 * 0.4), 1e-4);
  EXPECT_NEAR(gradient.inputs[0], -2 / 0.25, 1e-4);
  EXPECT_EQ(gradient.inputs[1], 0);
  EXPECT_NEAR(gradient.inputs[2], 2 / 0.4, 1e-4);
}

TEST(DeepAtomTerms, SupervisionIsFiniteForAnOutputThatIsWhollyWrong) {
  Gradient gradient{0, {}, {0}};
  add_supervision(1, std::vector<solve::Pin>{{AtomId{0}, 1}}, std::vector{0.0}, gradient);
  EXPECT_NEAR(gradient.value, std::log(1e6), 1e-4);
  EXPECT_NEAR(gradient.inputs[0], -1e6, 10);
}

TEST(DeepAtomTerms, SharpeningCostsTheVarianceOfEachAtom) {
  Gradient gradient{0, {}, {0, 0, 0}};
  add_sharpening(2, std::vector{0.25, 1.0}, gradient);
  EXPECT_DOUBLE_EQ(gradient.value, 2 * 0.25 * 0.75);
  EXPECT_EQ(gradient.inputs, (std::vector{1.0, -2.0, 0.0}));
}

}  // namespace
}  // namespace deephinge::learn
