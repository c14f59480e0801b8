#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "small_task.hpp"
#include "support/threads.hpp"

namespace deephinge::learn {
namespace {

const std::string kPairRules =
    "Class(I, +C) = 1 .\n"
    "Same(A, B) & Class(A, C) -> Class(B, C) .\n"
    "Pair(A, B) & Class(A, C) & Class(B, C) -> Same(A, B) .\n"
    "0.3: Hint(I, C) = Class(I, C) ^2\n";

struct GradientCase {
  const char* name;
  const char* rules;
};

class TrainingGradient : public testing::TestWithParam<std::tuple<GradientCase, LossKind>> {};

/// One plain step of size 1 on all examples moves each parameter by its derivative, and records the loss before it.
TEST_P(TrainingGradient, IsTheFiniteDifferenceOfTheLoss) {
  const auto [model, loss] = GetParam();
  SmallTask task(kPairRules + model.rules, 4, SmallTask::Layout::examples, [](int example, data::Facts& facts) {
    SmallTask::add(facts, SmallTask::kNet, data::Partition::truth, 1, 2 * example, example % 3);
  });
  constexpr double kWeightRate = 1e-3;
  const TrainingSettings settings{
      .loss = loss,
      .epochs = 1,
      .batch = 0,
      .tolerance = 1e-10,
      .supervised = 0.1,
      .network = {.optimiser = Optimiser::sgd, .rate = 1, .schedule = Schedule::constant},
      .weights = {.simplex = false, .update = WeightUpdate::projected, .rate = kWeightRate, .barrier = 0}};
  const auto& start = task.parameters;
  const auto after = task.train(settings, start).parameters;
  const auto difference = [&](auto member, std::size_t i, double step) {
    const auto loss_at = [&](double shift) {
      auto moved = start;
      (moved.*member)[i] += shift;
      return task.train(settings, moved).history.back().loss;
    };
    return (loss_at(step) - loss_at(-step)) / (2 * step);
  };
  for (std::size_t i = 0; i < start.network.size(); ++i) {
    EXPECT_NEAR(start.network[i] - after.network[i], difference(&Parameters::network, i, 1e-3), 5e-4)
        << "parameter " << i;
  }
  for (std::size_t rule = 0; rule < task.rules.size(); ++rule) {
    if (!task.rules[rule].weight) continue;
    EXPECT_NEAR((start.weights[rule] - after.weights[rule]) / kWeightRate, difference(&Parameters::weights, rule, 1e-4),
                1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Rules, TrainingGradient,
    testing::Combine(testing::Values(GradientCase{"Squared", "0.7: Net(I, C) = Class(I, C) ^2"},
                                     GradientCase{"LinearHinges", "0.1: Net(I, C) -> Class(I, C)"},
                                     GradientCase{"HardRows", "Class(I, C) >= 0.4 * Net(I, C) ."},
                                     GradientCase{"DeepAtomsAlone", "0.5: Pair(A, B) & Net(A, C) -> Net(B, C) ^2"},
                                     GradientCase{"ClassPrior",
                                                  "1: Net(I, C) = Class(I, C) ^2\n9: Net(+I, C) / |I| = 0.1 ^2"}),
                     testing::Values(LossKind::energy, LossKind::structured_perceptron)),
    [](const auto& info) {
      return std::get<0>(info.param).name +
             std::string(std::get<1>(info.param) == LossKind::energy ? "Energy" : "Perceptron");
    });

TEST(Training, GivesTheSameBitsWhetherOrNotAThreadJoinsBlocks) {
  // The second model's last rule spans examples, so that all blocks go forward before any goes backward.
  const std::string plain = kPairRules + "1: Net(I, C) = Class(I, C) ^2\n";
  for (const std::string& rules : {plain, plain + "9: Net(+I, C) / |I| = 0.1 ^2"}) {
    SmallTask task(rules, 50);
    const auto trained_on = [&](int threads, std::size_t block) {
      return test::on_threads(threads, [&] {
        return task.train({.epochs = 2, .batch = 23, .block = block}, task.parameters).parameters.network;
      });
    };
    for (const std::size_t block : {3, 9}) {
      const auto apart = trained_on(5, block);  // Each of at most nine blocks is taken alone.
      EXPECT_NE(apart, task.parameters.network);
      EXPECT_EQ(trained_on(1, block), apart);
      EXPECT_EQ(trained_on(2, block), apart);
    }
  }
}

TEST(Networks, JoinNoMoreThanEachOfThemAllows) {
  const auto dense = [](std::size_t inputs) {
    return neural::Network({{{.kind = neural::LayerSpec::Kind::dense, .size = 3}}}, {inputs, 1, 1});
  };
  Networks networks;
  EXPECT_EQ(networks.join_limits().blocks, 1);
  networks.attach(PredicateId{0}, "sparse", native_network(dense(1000), 0.01));
  EXPECT_EQ(networks.join_limits().entities, 8 * 1024);
  // Two calls of 128 rows fill 2^23 values.
  networks.attach(PredicateId{1}, "wide", native_network(dense(30'000)));
  EXPECT_EQ(networks.join_limits().blocks, 2);
  EXPECT_EQ(networks.join_limits().entities, 2 * 128);
}

TrainingState train_with_bad_labels(SmallTask& task) { return task.train({.epochs = 2, .batch = 16}, task.parameters); }

SmallTask task_with_bad_labels(std::size_t examples) {
  return {kPairRules + "1: Net(I, C) = Class(I, C) ^2", examples, SmallTask::Layout::examples,
          [](int example, data::Facts& facts) {
            if (example != 7) return;
            SmallTask::add(facts, SmallTask::kClass, data::Partition::truth, 1, 14, 0);
            SmallTask::add(facts, SmallTask::kClass, data::Partition::truth, 1, 15, 2);
          }};
}

TEST(Training, LeavesOutAndNamesAnExampleWhoseLabelsBreakHardRules) {
  auto task = task_with_bad_labels(100);
  EXPECT_EQ(train_with_bad_labels(task).left_out, 1);
  EXPECT_THAT(task.warnings, testing::HasSubstr("example 7 (with "));
  EXPECT_THAT(task.warnings, testing::HasSubstr("Same('14', '15') & Class('14', '0') -> Class('15', '0')"));
}

TEST(Training, StopsIfOverOneExampleInAHundredIsLeftOut) {
  auto task = task_with_bad_labels(99);
  EXPECT_THROW(train_with_bad_labels(task), SolveError);
}

TEST(Schedules, FollowTheirFormulas) {
  EXPECT_DOUBLE_EQ(schedule_factor(Schedule::constant, 30, 90), 1);
  EXPECT_DOUBLE_EQ(schedule_factor(Schedule::cosine, 30, 90), 0.75);
  EXPECT_DOUBLE_EQ(schedule_factor(Schedule::linear, 45, 90), 0.5);
  EXPECT_DOUBLE_EQ(schedule_factor(Schedule::inverse, 3, 90), 0.25);
}

}  // namespace
}  // namespace deephinge::learn
