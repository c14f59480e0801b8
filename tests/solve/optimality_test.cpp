#include "optimality.hpp"

namespace deephinge::solve {
namespace {

using enum RowKind;

void expect_all_optimal(const Shape& shape, std::uint64_t count, double tolerance = 1e-4) {
  for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Model model = random_model(seed, shape);
    Random random(seed);
    for (std::size_t j = 0; seed % 3 == 0 && j < shape.variables; ++j) {
      model.tilt.push_back(random.uniform(-1, 1) * shape.least_weight);
    }
    if (seed % 5 == 0) model.weights[random.below(model.weights.size())] = 0;
    const Solution solution = solved(model);
    expect_optimal(model, solution, tolerance);
    EXPECT_LE(solution.gap, 1e-7);
  }
}

TEST(Optimality, HoldsForRowsOfEveryKind) {
  expect_all_optimal({}, 400);
  expect_all_optimal({.variables = 150, .rows_per_rule = 60}, 20);
}

TEST(Optimality, HoldsForLinearPrograms) {
  const std::vector kinds{hinge, hinge, absolute, linear, inequality, equality};
  expect_all_optimal({.kinds = kinds}, 300, 1e-7);
  expect_all_optimal({.variables = 150, .rows_per_rule = 100, .kinds = kinds}, 20, 1e-7);
}

TEST(Optimality, HoldsAtDegenerateCornersOfManyHardRows) {
  const std::vector kinds{hinge, squared_hinge, inequality, inequality, inequality, equality};
  expect_all_optimal({.kinds = kinds, .degenerate = true}, 300);
  expect_all_optimal({.variables = 200, .rows_per_rule = 80, .kinds = kinds, .degenerate = true}, 20);
}

TEST(Optimality, HoldsForWeightsOfVeryDifferentSizes) {
  expect_all_optimal({.least_weight = 1e-3, .greatest_weight = 1e4}, 400);
  expect_all_optimal({.variables = 150, .rows_per_rule = 60, .least_weight = 1e-3, .greatest_weight = 1e4}, 30);
}

TEST(Optimality, HoldsForManyComponents) { expect_all_optimal({.variables = 40'000, .rows_per_rule = 2000}, 2); }

TEST(Optimality, HoldsForEachFamily) {
  Random random(1);
  for (const Model& model :
       {families::addition(random, true, 0, true), families::addition(random, false, 3, true),
        families::long_addition(random, 4, 0), families::classification(random, 800, squared_hinge, 3),
        families::classification(random, 800, hinge, 1), families::links(random, 20, hinge, equality),
        families::links(random, 35, squared_hinge, squared_hinge), families::ratings(random, 20),
        families::citations(random, 500)}) {
    SCOPED_TRACE(model.program.rows());
    expect_optimal(model, solved(model), 5e-3);
  }
}

TEST(Optimality, HoldsForRowsOfVeryDifferentScales) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Model model = random_model(seed, {});
    Program& program = model.program;
    Random random(seed);
    for (std::size_t row = 0; row < program.rows(); ++row) {
      const double factor = std::pow(10, random.uniform(-3, 3));
      program.constants[row] *= factor;
      for (std::size_t k = program.starts[row]; k < program.starts[row + 1]; ++k) program.coefficients[k] *= factor;
    }
    expect_optimal(model, solved(model), 1e-3);
  }
}

// Sweeps in order send growing waves across a grid, and the links make this one too dense to factorise.
TEST(Optimality, HoldsOnAGridWithLongLinks) {
  constexpr std::size_t side = 100;
  Random random(1);
  Model model(side * side);
  model.rule(absolute, 1);
  for (std::size_t j = 0; j + side < side * side; ++j) {
    model.row({{j, 1}, {j + 1, -1}}, 0);
    model.row({{j, 1}, {j + side, -1}}, 0);
    if (j % 2 == 0) model.row({{j, 1}}, -random.uniform());
  }
  model.rule(hinge, 0.01);
  for (const auto& [a, b] : families::draw_edges(random, side * side, 3000, 1, 1)) model.row({{a, 1}, {b, -1}}, 0);
  expect_optimal(model, solved(model, {.gap = 1e-3, .max_sweeps = 3000}), 1e-3);
}

// Too dense to factorise, and with one ρ for all variables it takes over 5,000 sweeps.
TEST(Optimality, HoldsSoonForALargeProgramOfUnlikeRows) {
  const std::vector kinds{hinge, hinge, absolute, linear, inequality, equality};
  const Model model = random_model(1000, {.variables = 6000, .rows_per_rule = 4000, .kinds = kinds});
  expect_optimal(model, solved(model, {.max_sweeps = 3000}), 1e-3);
}

TEST(Optimality, TheGapBoundsTheTrueErrorAtALooseTolerance) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Model model = random_model(seed, {});
    const Solution rough = solved(model, {.gap = 1e-2, .violation = 1e-2, .polish = false});
    ASSERT_EQ(rough.status, Status::optimal);
    EXPECT_LE(rough.energy - rough.gap * std::max(1.0, std::abs(rough.energy)), solved(model).energy + 1e-7) << seed;
  }
}

TEST(Optimality, ScalingAllWeightsScalesTheEnergy) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Model model = random_model(seed, {});
    const double energy = solved(model).energy;
    for (const double factor : {1e-9, 1e9}) {
      Model scaled = model;
      for (double& weight : scaled.weights) weight *= factor;
      const Solution solution = solved(scaled);
      EXPECT_EQ(solution.status, Status::optimal);
      EXPECT_NEAR(solution.energy / factor, energy, 1e-6 * (1 + std::abs(energy))) << seed;
    }
  }
}

/// The minimum is convex in each input and concave in each weight, so even at a corner its derivative lies between the
/// differences on either side.
void expect_between_differences(Model& model, double& number, double derivative) {
  constexpr double step = 1e-3;
  const double middle = solved(model).energy;
  std::vector<double> differences;
  for (const double change : {-step, step}) {
    const double old = std::exchange(number, number + change);
    const Solution moved = solved(model);
    number = old;
    if (moved.status == Status::infeasible || old + change < 0) return;
    differences.push_back((moved.energy - middle) / change);
  }
  EXPECT_GE(derivative, std::ranges::min(differences) - 2e-3);
  EXPECT_LE(derivative, std::ranges::max(differences) + 2e-3);
}

TEST(Gradients, MatchFiniteDifferences) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Model model = random_model(seed, seed % 2 == 0 ? Shape{} : Shape{.kinds = {hinge, hinge, inequality, equality}});
    const Solution solution = solved(model);
    for (std::size_t i = 0; i < model.inputs.size(); ++i) {
      if (model.inputs[i] < 0.99) expect_between_differences(model, model.inputs[i], solution.input_gradient[i]);
    }
    for (std::size_t group = 0; group < model.weights.size(); ++group) {
      expect_between_differences(model, model.weights[group], solution.potentials[group]);
    }
  }
}

}  // namespace
}  // namespace deephinge::solve
