#include "deephinge/learn/evaluate.hpp"

#include <gtest/gtest.h>

#include "deephinge/base/random.hpp"

namespace deephinge::learn {
namespace {

/// Row i is the atom (i / 4, i / 2 % 2, i % 2): groups of two categories of two classes.
data::Table table_of(const std::vector<double>& values) {
  data::Table table{.arity = 3};
  for (std::size_t i = 0; i < values.size(); ++i) {
    table.add(std::array{data::Constant(i / 4), data::Constant(i / 2 % 2), data::Constant(i % 2)}, values[i]);
  }
  return table;
}

TEST(Evaluate, AurocIsTheShareOfPairsInOrderWithHalfForTies) {
  Random random(3);
  std::vector<double> predicted(60);
  std::vector<double> truth(60);
  for (auto& value : predicted) value = static_cast<double>(random.below(6)) / 5;
  for (auto& value : truth) value = static_cast<double>(random.below(2));
  double credit = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    for (std::size_t j = 0; j < truth.size(); ++j) {
      if (truth[i] <= truth[j]) continue;
      ++pairs;
      credit += predicted[i] == predicted[j] ? 0.5 : static_cast<double>(predicted[i] > predicted[j]);
    }
  }
  EXPECT_DOUBLE_EQ(evaluate({.kind = EvaluatorKind::auc}, table_of(predicted), {}, table_of(truth))[0].value,
                   credit / pairs);
}

TEST(Evaluate, AGroupIsRightOnlyIfAllItsCategoriesAreAndTiesGoToTheFirst) {
  const auto predicted = table_of({0.5, 0.5, 0.1, 0.9, 0.8, 0.2, 0.7, 0.3});
  const auto truth = table_of({1, 0, 0, 1, 1, 0, 0, 1});
  Evaluator evaluator{.kind = EvaluatorKind::categorical, .category_positions = {2}};
  EXPECT_EQ(evaluate(evaluator, predicted, {}, truth)[0].value, 0.75);
  evaluator.group_positions = {0};
  EXPECT_EQ(evaluate(evaluator, predicted, {}, truth)[0].value, 0.5);
}

}  // namespace
}  // namespace deephinge::learn
