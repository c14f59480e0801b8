// Turns a join's current substitution into a row, and decides whether the row belongs in the program.
#pragma once

#include "deephinge/ground/describe.hpp"
#include "deephinge/solve/program.hpp"
#include "join.hpp"

namespace deephinge::ground {

enum class Outcome {
  row,
  never_violated,     ///< Has a target and costs nothing anywhere in the box. PSL would list it.
  violated_constant,  ///< A hard rule that does not hold, and has no target or only targets that cancel.
  undecided,          ///< A hard rule without a target, which holds or not by its symbolic observations.
  nothing,
  // Faults in the model, which RowMaker::check() reports.
  missing_target,
  not_finite,
  not_convex,
};

class RowMaker {
 public:
  /// The plan and the join must outlive the maker.
  RowMaker(const Plan& plan, Join& join);
  RowMaker(const RowMaker&) = delete;
  RowMaker& operator=(const RowMaker&) = delete;

  Outcome make();
  /// Returns the outcome of the last make(), unless it is a fault: then throws InputError.
  Outcome check(Outcome outcome) const {
    if (outcome >= Outcome::missing_target) fail(outcome);
    return outcome;
  }

  /// After make() has given a row.
  std::size_t terms() const { return terms_.size(); }
  void append(RuleId group, solve::Program& program) const {
    for (const Term& term : terms_) program.add_term(AtomId{term.column}, term.coefficient);
    program.end_row(group, constant_);
  }

  /// The ground rule of the last make(), without its id.
  GroundRule ground_rule() const;

 private:
  struct Term {
    std::uint32_t column;
    double coefficient;
  };

  /// One of the rule's atoms under the current substitution.
  struct Item {
    double coefficient = 0;
    std::uint32_t first_target = 0;
    std::uint32_t symbolic_offset = 0;  ///< Added to a symbolic row's number, gives its column.
    std::uint32_t sum = kAbsent;        ///< Its position in Plan::sums.
  };

  std::span<const std::uint32_t> rows_of(std::size_t atom) const;
  bool evaluate_coefficients();
  bool expand_sums();
  void collect_terms();
  void sort_terms();
  void merge_terms();
  Outcome classify();
  GroundAtom ground_atom(std::size_t atom, std::uint32_t row) const;
  [[noreturn]] void fail(Outcome outcome) const;

  const Query* query_;
  std::span<const Summation> sums_;
  Join* join_;
  double sign_ = 1;  ///< d = sign · (left side − right side)
  bool equality_ = false;
  bool counting_ = false;    ///< Whether the coefficients depend on the sizes of sums.
  bool may_repeat_ = false;  ///< Whether two of the rule's atoms can be the same column.
  absl::InlinedVector<Item, 6> items_;
  std::vector<Summation::Expansion> expansions_;
  absl::InlinedVector<double, 8> cardinalities_;
  double right_side_ = 0;
  bool finite_ = true;

  absl::InlinedVector<Term, 24> room_;  ///< Enough for the current row.
  std::span<Term> terms_;
  double constant_ = 0;
  double magnitude_ = 0;  ///< The sum of the sizes of all that went into the row, which bounds its rounding error.
  bool has_target_ = false;
};

solve::RowKind row_kind(const rules::Rule& rule);

}  // namespace deephinge::ground
