// Scores predictions against truth, as PSL's four evaluators do.
#pragma once

#include <optional>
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
  std::size_t cases = 0;  ///< Of a categorical accuracy: how many it is a share of.
};

/// What an evaluation counts as one: an atom, a category or a group of categories.
struct Case {
  struct Answer {
    std::vector<data::Constant> predicted;  ///< In a category, the atom that was chosen; empty if there is none.
    double value = 0;
    std::vector<data::Constant> expected;  ///< The atom that has the truth.
    double truth = 0;
  };
  std::vector<Answer> answers;  ///< The wrong ones first.
  std::optional<bool> right;    ///< Nothing for continuous truth.
};

/// `predictions` must be sorted by their arguments, which is how ties are broken. `samples`, if given, gets a dozen of
/// the worst cases and then a few of the best.
std::vector<Figure> evaluate(const Evaluator& evaluator, const data::Table& predictions, const data::Table& observed,
                             const data::Table& truth, std::vector<Case>* samples = nullptr);

/// Whether the evaluation of a predicate can be joined from those of pieces that have different first arguments.
bool works_in_pieces(const Evaluator& evaluator);
/// Joins a later piece's accuracy and samples to those so far.
void join_piece(Figure& accuracy, std::vector<Case>& samples, const Figure& later, std::vector<Case> later_samples);

/// Throws InputError if the evaluator names a figure that it does not have.
const Figure& representative(const Evaluator& evaluator, const std::vector<Figure>& figures);

}  // namespace deephinge::learn
