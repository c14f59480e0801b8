// The ground rules behind a program's rows, for people to read. Programs do not store them; they are ground again.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/ground/database.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::ground {

struct GroundAtom {
  PredicateId predicate{};
  std::vector<std::string> arguments;
  /// In a clause, 1 for a negated atom and −1 for a plain one; otherwise the factor on the left side.
  double coefficient = 0;
  Entry entry;  ///< An absent atom of a closed predicate is observed at 0.
};

struct GroundRule {
  RuleId id{};
  const rules::Rule* rule = nullptr;
  std::vector<GroundAtom> atoms;  ///< In the rule's order, not merged. A sum lists its atoms that exist.
  double constant = 0;            ///< The right side of Σ coefficient · atom RELATION constant; a clause's is ≤.
};

struct Selection {
  bool skip_missing_targets = false;  ///< As it was for ground().
  /// Only these rows, in any order.
  std::optional<std::vector<RowId>> rows;
  /// Also the ground rules that PSL keeps although nothing can violate them. They have no row.
  bool never_violated = false;
};

using Visit = std::function<void(std::optional<RowId>, const GroundRule&)>;

/// Visits the selected ground rules in the order of the rows that ground() gives for the same database and rules.
void describe(const Database& database, std::span<const rules::Rule> rules, const Selection& selection,
              const Visit& visit);

/// Knows('a', 'b')
std::string readable_text(const GroundAtom& atom, const rules::Schema& schema);
/// Without weight or power: `Knows('a', 'b') & Smokes('a') -> Smokes('b')`, or `Pick('a') + 2 * Pick('b') <= 1`.
std::string readable_text(const GroundRule& ground_rule, const rules::Schema& schema);

/// The first line of PSL's --groundrules listing, with its newline.
std::string psl_header();
/// The ground rule's line in that listing, with its newline; two lines for a weighted equality. A hard rule ignores
/// `weight`.
std::string psl_lines(const GroundRule& ground_rule, const rules::Schema& schema, double weight);

}  // namespace deephinge::ground
