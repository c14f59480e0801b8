#include <gmock/gmock.h>
#include <oneapi/tbb/parallel_for.h>

#include "optimality.hpp"
#include "support/threads.hpp"

namespace deephinge::solve {
namespace {

using enum RowKind;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

auto near(const std::vector<double>& expected) { return Pointwise(DoubleNear(1e-5), expected); }

TEST(ClosedForm, TwoReadersMeetAtTheirWeightedMean) {
  Random random(3);
  const Model model = families::addition(random, false, 2, true);
  double distance = 0;
  for (std::size_t j = 0; j < 20; ++j) distance += std::pow(model.inputs[j] - model.inputs[20 + j], 2);
  EXPECT_NEAR(solved(model).energy, 0.7 * 0.3 * distance, 1e-8);
}

TEST(ClosedForm, ALongChainIsAStraightLine) {
  const Solution solution = solved(families::chain(5000));
  EXPECT_EQ(solution.status, Status::optimal);
  EXPECT_NEAR(solution.energy, 1, 1e-7);
  EXPECT_NEAR(solution.values[1000], 0.2, 1e-4);
}

TEST(ClosedForm, ADenseSumTakesTheCheapestVariables) {
  Model model(20'000);
  model.rule(equality);
  model.row(Model::sum(0, 20'000), -100);
  for (std::size_t j = 0; j < 20'000; ++j) model.tilt.push_back(1e-4 * static_cast<double>(j));
  const Solution solution = solved(model);
  expect_optimal(model, solution, 1e-8);
  EXPECT_NEAR(solution.energy, 1e-4 * 99 * 100 / 2, 1e-7);
}

TEST(ClosedForm, AHubSitsAtTheMedianOfItsNeighbours) {
  Model model(40'002);
  model.rule(absolute, 1);
  for (std::size_t j = 1; j <= 40'001; ++j) model.row({{0, 1}, {j, -1}}, 0);
  model.rule(absolute, 2);
  for (std::size_t j = 1; j <= 40'001; ++j) model.row({{j, 1}}, -std::pow(static_cast<double>(j - 1) / 40'000, 2));
  const Solution solution = solved(model);
  expect_optimal(model, solution, 1e-5);
  EXPECT_NEAR(solution.values[0], 0.25, 2e-3);
}

TEST(ClosedForm, TheGradientAtAHingesCornerIsTheDualValue) {
  for (const RowKind kind : {hinge, inequality}) {
    Model model(1, 1);
    model.inputs = {0.6};
    model.rule(kind, 5);
    model.row({{model.input(0), 1}, {0, -1}}, 0);
    model.prior(hinge, 2);
    const Solution solution = solved(model);
    EXPECT_THAT(solution.values, near({0.6}));
    EXPECT_THAT(solution.input_gradient, near({2}));
  }
}

TEST(Solve, CountsWeightedRowsWithoutVariablesAndIgnoresHardOnes) {
  Model model(1, 1);
  model.inputs = {0.75};
  model.rule(squared_hinge, 3);
  model.row({{model.input(0), 1}}, -0.25);
  model.row({}, 2);
  model.rule(equality);
  model.row({{model.input(0), 1}}, 0);
  model.row({}, 1);
  const Solution solution = solved(model);
  EXPECT_EQ(solution.status, Status::optimal);
  EXPECT_THAT(solution.values, ElementsAre(0));
  EXPECT_THAT(solution.potentials, ElementsAre(4.25, 0));
  EXPECT_THAT(solution.input_gradient, ElementsAre(3));
}

TEST(Solve, AcceptsAnEmptyProgram) { EXPECT_EQ(solved(Model(0)).status, Status::optimal); }

TEST(Solve, SaysWhenItRanOutOfSweepsOrMetANonNumber) {
  EXPECT_EQ(solved(families::chain(1000), {.max_sweeps = 10}).status, Status::not_converged);
  Random random(1);
  Model model = families::addition(random, true, 0, false);
  model.inputs[3] = NAN;
  const Solution solution = solved(model);
  EXPECT_EQ(solution.status, Status::not_converged);
  EXPECT_LT(solution.sweeps, 100);
}

TEST(Solve, RefusesValuesThatDoNotFit) {
  Model model = families::chain(3);
  WarmStart foreign{{1.0}};
  EXPECT_THROW(solved(model, {}, &foreign), std::invalid_argument);
  model.weights = {-1};
  EXPECT_THROW(solved(model), std::invalid_argument);
  model.weights = {1};
  model.pin(4, 0);
  EXPECT_THROW(solved(model), std::invalid_argument);
}

TEST(Solve, CanBeCancelledFromItsProgress) {
  const Options options{.progress = [](const Progress&) { throw std::runtime_error("cancelled"); }};
  EXPECT_THROW(solved(families::chain(40'000), options), std::runtime_error);
  EXPECT_EQ(solved(families::chain(10)).status, Status::optimal);
}

TEST(Infeasible, NamesTheRowsThatPinsBreak) {
  Model model(5);
  model.rule(inequality);
  model.row({{3, 1}, {4, -1}}, 0);
  model.row({{1, 1}, {2, -1}}, 0);
  model.row({{0, 1}, {1, -1}}, 0);
  model.pin(0, 1);
  model.pin(2, 0);
  const Solution solution = solved(model);
  EXPECT_EQ(solution.status, Status::infeasible);
  EXPECT_THAT(solution.conflict, ElementsAre(RowId{1}, RowId{2}));
  EXPECT_EQ(solution.sweeps, 0);
}

TEST(Infeasible, DependsOnTheInputs) {
  Model model(1, 1);
  model.rule(inequality);
  model.row({{model.input(0), 1}, {0, -1}}, 0);
  model.pin(0, 0.5);
  EXPECT_EQ(solved(model).status, Status::optimal);
  model.inputs = {0.6};
  EXPECT_THAT(solved(model).conflict, ElementsAre(RowId{0}));
}

/// Adds y₁ < y₂ < y₃ < y₁, which no bounds reveal.
void add_cycle(Model& model, double step) {
  model.rule(inequality);
  for (std::size_t i = 0; i < 3; ++i) model.row({{5 + i, 1}, {5 + (i + 1) % 3, -1}}, step);
}

/// The model with only the rows in conflict.
Model restricted(const Model& model, const std::vector<RowId>& conflict) {
  const Program& program = model.program;
  Model part(program.variables, program.inputs);
  part.inputs = model.inputs;
  part.pins = model.pins;
  for (const RowId id : conflict) {
    const std::size_t row = index(id);
    part.rule(program.kinds[index(program.groups[row])]);
    families::Terms terms;
    for (std::size_t k = program.starts[row]; k < program.starts[row + 1]; ++k) {
      terms.emplace_back(index(program.columns[k]), program.coefficients[k]);
    }
    part.row(terms, program.constants[row]);
  }
  return part;
}

TEST(Infeasible, IsProvedWithFewRowsInRandomPrograms) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Model model = random_model(seed, {.variables = 60, .rows_per_rule = 25});
    add_cycle(model, seed % 2 == 0 ? 0.1 : 1e-4);
    const Solution solution = solved(model);
    ASSERT_EQ(solution.status, Status::infeasible) << seed;
    EXPECT_LE(solution.conflict.size(), 12) << seed;
    EXPECT_EQ(solved(restricted(model, solution.conflict)).status, Status::infeasible) << seed;
  }
}

TEST(Infeasible, ByLessThanTheToleranceIsOptimal) {
  for (const double step : {1e-8, 1e-7}) {
    Model model(8);
    model.prior(squared_hinge, 1);
    model.rule(hinge, 1);
    model.row({{5, -1}}, 0.75);
    add_cycle(model, step);
    const Solution solution = solved(model);
    EXPECT_EQ(solution.status, Status::optimal);
    EXPECT_NEAR(solution.values[6], 1.0 / 6, 1e-3);
  }
}

TEST(Infeasible, IsProvedInALargeComponent) {
  Random random(1);
  Model model = families::classification(random, 1000, hinge, 1);
  model.pins.clear();
  add_cycle(model, 0.01);
  const Solution solution = solved(model);
  EXPECT_EQ(solution.status, Status::infeasible);
  EXPECT_EQ(solution.conflict.size(), 3);
  EXPECT_LT(solution.sweeps, 500);
}

void expect_same_bits(const Solution& a, const Solution& b) {
  EXPECT_EQ(a.energy, b.energy);
  EXPECT_EQ(a.gap, b.gap);
  EXPECT_TRUE(a.values == b.values);
  EXPECT_TRUE(a.multipliers == b.multipliers);
  EXPECT_TRUE(a.input_gradient == b.input_gradient);
}

TEST(Threads, DoNotChangeABit) {
  Random random(1);
  for (const Model& model :
       {families::citations(random, 3000), families::links(random, 36, squared_hinge, equality),
        families::links(random, 40, hinge, hinge), random_model(1, {.variables = 30'000, .rows_per_rule = 1500})}) {
    const Solution alone = test::on_threads(1, [&] { return solved(model); });
    test::on_threads(4, [&] { tbb::parallel_for(0, 2, [&](int) { expect_same_bits(solved(model), alone); }); });
  }
}

TEST(Threads, CarryNothingFromOneSolveToTheNext) {
  const Model model = random_model(1, {});
  const Solution before = solved(model);
  solved(random_model(2, {.variables = 50, .rows_per_rule = 30}));
  expect_same_bits(solved(model), before);
}

TEST(WarmStart, ReachesTheSameMinimumInFewerSweeps) {
  Random random(1);
  Model model = families::citations(random, 1000);
  WarmStart warm;
  solved(model, {}, &warm);
  model.weights[0] *= 1.01;
  model.inputs[10] = 1;
  const Solution cold = solved(model);
  const Solution again = solved(model, {}, &warm);
  expect_optimal(model, again, 5e-3);
  EXPECT_NEAR(again.energy, cold.energy, 1e-5 * cold.energy);
  EXPECT_LT(again.sweeps, cold.sweeps);
}

TEST(WarmStart, SurvivesAnyChangeOfWeights) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Model model = random_model(seed, {});
    WarmStart warm;
    solved(model, {}, &warm);
    for (std::size_t group = 0; group < 5; ++group) model.weights[group] *= 0.5 * ((seed + group) % 5);
    expect_optimal(model, solved(model, {}, &warm), 1e-4);
  }
}

}  // namespace
}  // namespace deephinge::solve
