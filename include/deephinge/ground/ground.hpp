// Grounding: rules × facts → the rows of a program.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/ground/database.hpp"
#include "deephinge/rules/rule.hpp"
#include "deephinge/solve/program.hpp"

namespace deephinge::ground {

struct Progress {
  RuleId rule{};
  std::size_t rows = 0;  ///< Of this rule, so far.
  double fraction = 0;   ///< Of this rule's work; exactly 1 in the last report of each rule.
};

struct Options {
  /// Drop a ground rule that needs an atom of an open predicate that is not listed, instead of failing.
  bool skip_missing_targets = false;
  /// The most bytes that the program may take. 0 stands for default_memory_limit().
  std::size_t memory_limit = 0;
  /// Called in rule order, one call at a time, from any thread. It may throw to cancel.
  std::function<void(const Progress&)> progress;
};

/// A hard rule that the observations alone break by more than this gets a warning. Data files round their values.
inline constexpr double kReportedViolation = 1e-6;

struct Grounding {
  solve::Program program;  ///< Group r is rule r, and its rows follow those of rule r − 1.
  std::vector<std::size_t> rows_per_rule;
  std::vector<std::string> warnings;
  std::vector<RuleId> warned_rules;  ///< What each warning is about.
  /// The rows of hard rules that have symbolic observations and nothing else, for a caller who knows those to check.
  /// Its groups and columns are the program's.
  solve::Program undecided;
};

/// Gives one row for each ground rule that has a target or a deep atom and that some values in [0, 1] violate. The
/// order depends only on the rules and the facts. A small grounding runs on the calling thread, a large one on all.
///
/// Throws InputError for a missing target, a filter on an open predicate, a coefficient that is not finite, a negative
/// weight that is not convex, and a program past the memory limit or past 32-bit sizes.
Grounding ground(const Database& database, std::span<const rules::Rule> rules, const Options& options = {});

/// Half of the physical memory, or of the control group's limit if that is less: solving needs the other half.
std::size_t default_memory_limit();

}  // namespace deephinge::ground
