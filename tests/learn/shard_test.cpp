#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "small_task.hpp"

namespace deephinge::learn {
namespace {

using Layout = SmallTask::Layout;
using data::Partition;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kFollowsNet = "1: Net(I, C) = Class(I, C) ^2\n0.3: !Same(A, B) ^2\n";

/// The same facts without examples are ground as one database, which needs no proof that examples are apart.
void expect_the_answer_of_one_database(const std::string& rules,
                                       const std::function<void(int, data::Facts&)>& edit = {}) {
  SCOPED_TRACE(rules);
  SmallTask apart(kFollowsNet + rules, 5, Layout::examples, edit);
  SmallTask whole(kFollowsNet + rules, 5, Layout::shared, edit);
  const auto shard = apart.load();
  const auto reference = whole.load();
  const auto inference = apart.infer(shard);
  const auto expected = whole.infer(reference);
  EXPECT_GT(expected.certificate.energy, 1e-4);
  EXPECT_NEAR(inference.certificate.energy, expected.certificate.energy, 1e-7);
  const auto table = gather_predictions(shard, inference, SmallTask::kClass, apart.group);
  const auto expected_table = gather_predictions(reference, expected, SmallTask::kClass, whole.group);
  EXPECT_EQ(table.arguments, expected_table.arguments);
  EXPECT_THAT(table.values, testing::Pointwise(testing::DoubleNear(1e-4), expected_table.values));
}

TEST(Shard, OfExamplesGivesTheAnswerOfOneDatabase) {
  for (const char* rules :
       {"2: Hint(I, C) -> Class(I, C) ^2\nClass(I, +C) = 1 .",
        "2: Pair(A, B) & Class(A, C) & Hint(B, C) -> Same(A, B) ^2\n3: Hint(I, C) <= Class(I, C)",
        "2: Class('2', C) = 1 ^2\n1: Class(I, '2') = 0", "2: Hint(I, C) & Hint(I, D) & (C % D) -> Class(I, D) ^2",
        "2: Pair(A, B) & (A % '4') -> Class(A, '1') ^2", "5: Net(+I, C) / |I| = 0.2 ^2",
        "1: Net(I, C) & Hint(J, C) & (I != J) -> Net(J, C) ^2", "4: Class(I, C) >= Hint(+J, C) / |J| ^2",
        "4: Class(I, '0') >= 3 * Pair(I, +J) / |J| ^2"}) {
    expect_the_answer_of_one_database(rules);
  }
}

TEST(Shard, WarnsOnceOfEachRuleThatTheObservationsOfAnyExampleBreak) {
  SmallTask task(
      kFollowsNet + "!Hint(I, '50') .\n!Hint(I, '60') .", 5, Layout::examples, [](int example, data::Facts& facts) {
        const double value = example < 4 ? 0.2 * example : 1;
        SmallTask::add(facts, SmallTask::kHint, Partition::observations, value, 2 * example, example < 4 ? 50 : 60);
      });
  task.load();
  EXPECT_THAT(task.warnings, AllOf(HasSubstr("!Hint('2', '50')"), HasSubstr("(in example 1)")));
  EXPECT_THAT(task.warnings, Not(HasSubstr("(in example 2)")));
  EXPECT_THAT(task.warnings, HasSubstr("(in example 4)"));
}

TEST(Shard, WarnsOfAnEqualityThatAnExamplesOwnValuesMissOnEitherSide) {
  for (const double share : {0.6, 0.7, 0.8}) {
    SmallTask task(
        kFollowsNet + "Hint(I, '50') + Hint(I, '60') = 1 .", 4, Layout::examples, [&](int example, data::Facts& facts) {
          SmallTask::add(facts, SmallTask::kHint, Partition::observations, 0.3, 2 * example, 50);
          SmallTask::add(facts, SmallTask::kHint, Partition::observations, example == 2 ? share : 0.7, 2 * example, 60);
        });
    task.load();
    EXPECT_EQ(task.warnings.ends_with("(in example 2)\n"), share != 0.7) << task.warnings;
    EXPECT_EQ(task.warnings.empty(), share == 0.7);
  }
}

TEST(Shard, SeesAFactThatAnotherExampleLists) {
  expect_the_answer_of_one_database("2: Hint(I, C) & Pair(I, J) -> Class(I, C) ^2",
                                    [](int example, data::Facts& facts) {
                                      if (example == 3) {
                                        SmallTask::add(facts, SmallTask::kPair, Partition::observations, 1, 1, 99);
                                      }
                                    });
}

TEST(Shard, GroundsExamplesThatDifferInNamesAndValuesOnce) {
  SmallTask task(kFollowsNet + "2: Hint(I, C) -> Class(I, C)", 40);
  const auto shard = task.load({.truth = true});
  EXPECT_EQ(shard.examples.size(), 40);
  EXPECT_EQ(shard.structures.size(), 1);
  EXPECT_EQ(shard.labellings.size(), 2);
}

TEST(Shard, RefusesARuleThatJoinsTheTargetsOfExamples) {
  SmallTask task(kFollowsNet + "1: Class(I, C) & Class(J, C) & (I != J) -> Net(J, C)", 3);
  EXPECT_THAT([&] { task.load(); }, ThrowsMessage<InputError>(HasSubstr("rules:3:1: 'Class(I, C) & Class(J, C)")));
}

TEST(Shard, RefusesATargetThatTwoExamplesList) {
  SmallTask task(kFollowsNet, 3, Layout::examples, [](int example, data::Facts& facts) {
    if (example == 2) SmallTask::add(facts, SmallTask::kClass, Partition::targets, 1, 0, 1);
  });
  EXPECT_THAT([&] { task.load(); }, ThrowsMessage<InputError>(HasSubstr("Class('0', '1') is listed twice")));
}

TEST(Shard, RefusesToCutAPairwiseRuleAtTheEdgeOfABatch) {
  SmallTask task(kFollowsNet + "1: Net(I, C) & Hint(J, C) -> Net(J, C)", 6);
  EXPECT_THAT([&] { task.load({.batch = 2}); }, ThrowsMessage<InputError>(HasSubstr("set batch to 0")));
}

TEST(Shard, CountsASumInsideOneExampleInFullWhateverTheBatch) {
  // The filter keeps each sum inside an example, which the proof does not see.
  SmallTask task("1: Net(+J, C) = Hint(I, C) ^2 {J: Pair(I, J)}", 12);
  const auto mean_loss = [&](std::size_t batch) {
    const TrainingSettings frozen{
        .epochs = 1, .batch = batch, .network = {.frozen = true}, .weights = {.frozen = true}};
    const auto history = task.train(frozen, task.parameters).history;
    double total = 0;
    for (const auto& record : history) total += record.loss;
    return total / static_cast<double>(history.size());
  };
  EXPECT_NEAR(mean_loss(2), mean_loss(0), 1e-9);
  EXPECT_NEAR(mean_loss(0), task.infer(task.load()).certificate.energy / 12, 1e-9);
}

TEST(Shard, NamesAMissingTargetByItsRealName) {
  SmallTask task("1: Pair(A, B) -> Same(B, A)", 2);
  EXPECT_THAT([&] { task.load(); }, ThrowsMessage<InputError>(HasSubstr("Same('1', '0')")));
}

TEST(Decoding, TakesTheNextClassWhenTheBestIsInfeasible) {
  SmallTask task(
      "1: Hint(I, C) = Class(I, C) ^2\nClass(I, +C) = 1 .\n1: !Same(A, B)\n"
      "Pair(A, B) & Class(A, C) -> !Class(B, C) .\n2 * Class(I, '0') <= 1.8 .",
      30);
  const auto shard = task.load();
  const auto inference = task.infer(shard, {.decode = true});
  EXPECT_EQ(inference.certificate.undecoded, 0);
  const auto classes = gather_predictions(shard, inference, SmallTask::kClass, task.group).values;
  for (std::size_t first = 0; first < classes.size(); first += 6) {
    // Class 0 cannot be whole, and the two items must differ.
    const double second = std::round(classes[first + 1]);
    EXPECT_THAT(std::vector(&classes[first], &classes[first] + 6),
                testing::Pointwise(testing::DoubleNear(1e-6), {0.0, second, 1 - second, 0.0, 1 - second, second}));
  }
}

TEST(Decoding, CountsExamplesWithoutADiscreteState) {
  SmallTask task(kFollowsNet + "Class(I, +C) = 1 .\nClass(I, C) <= 0.5 .", 4);
  EXPECT_EQ(task.infer(task.load(), {.decode = true}).certificate.undecoded, 4);
}

}  // namespace
}  // namespace deephinge::learn
