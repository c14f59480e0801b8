// A rule's join as nested loops: what each loop binds, and what can be checked once it has.
#pragma once

#include "query.hpp"
#include "summation.hpp"

namespace deephinge::ground {

/// An atom whose matches can drive a loop.
struct Source {
  struct Argument {
    std::uint32_t position;
    std::uint32_t slot;
  };

  std::uint32_t atom = kAbsent;
  const Index* index = nullptr;  ///< Over the positions bound by outer loops. Null if there are none.
  Few<Argument> binds;
  Few<Argument> repeats;      ///< Later places of a variable that the atom has more than once.
  Few<std::uint32_t> checks;  ///< The atoms that the loop binds fully, this one too; the likeliest to fail come first.
  /// Where the first check has the one variable that the loop binds, if the check can screen the candidates.
  std::optional<std::uint32_t> screened;
};

struct Step {
  /// Atoms that bind the same variables. Each time, the one with the fewest matches drives the loop and the others are
  /// looked up, so a triangle costs its smaller side. The first step runs once, for what is constant; its one source
  /// has no atom.
  absl::InlinedVector<Source, 1> sources{Source()};
  Few<Test> tests;
  bool drop_satisfied = false;  ///< Whether to drop a clause that its observations already satisfy.
  bool drop_constant = false;   ///< Whether to drop a substitution that has no target yet.
};

struct PlanOptions {
  bool skip_missing_targets = false;
  bool keep_never_violated = false;
};

struct Plan {
  Plan(const Database& database, const rules::Rule& rule, const PlanOptions& settings);

  Query query;
  PlanOptions options;
  std::vector<Summation> sums;
  std::vector<Step> steps;
  double most_substitutions = 1;  ///< A bound, at any depth of the join.
  double most_terms = 0;          ///< A bound, for one row.
};

}  // namespace deephinge::ground
