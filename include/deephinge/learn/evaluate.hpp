// Scores predictions against truth, as PSL's four evaluators do.
#pragma once

#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"

namespace deephinge::learn {

enum class EvaluatorKind { categorical, discrete, continuous, auc };

struct Evaluator {
  EvaluatorKind kind = EvaluatorKind::discrete;
  PredicateId predicate{};
  double threshold = 0.5;
  std::vector<std::size_t> category_positions;  ///< The arguments that name a category's class.
  /// If not empty, accuracy counts groups of categories that agree in these arguments, and needs all of a group right.
  std::vector<std::size_t> group_positions;
  bool include_observed = false;
  bool close_truth = false;    ///< Whether a target without truth counts as false.
  std::string representative;  ///< The figure that validation and searches go by. Empty for the first.
};

struct Figure {
  std::string name;
  double value = 0;
  bool lower_is_better = false;
};

/// `predictions` must be sorted by their arguments, which is how ties are broken.
std::vector<Figure> evaluate(const Evaluator& evaluator, const data::Table& predictions, const data::Table& observed,
                             const data::Table& truth);

/// Throws InputError if the evaluator names a figure that it does not have.
const Figure& representative(const Evaluator& evaluator, const std::vector<Figure>& figures);

}  // namespace deephinge::learn
