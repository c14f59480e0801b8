// A rule bound to a database: each term is a slot in one array of constants, and each atom knows its relation.
#pragma once

#include <string>

#include "deephinge/ground/database.hpp"
#include "deephinge/rules/rule.hpp"
#include "relation.hpp"

namespace deephinge::ground {

/// The constant in each slot: the rule's variables first, then its own constants.
using Values = absl::InlinedVector<Constant, 12>;

struct Pattern {
  PredicateId predicate{};
  const Relation* relation = nullptr;
  const Index* index = nullptr;  ///< Over the positions that are not summed.
  Few<std::uint32_t> slots;      ///< One for each argument.
  Positions summed = 0;
  // Copies from the relation, for the inner loops.
  std::uint32_t targets = 0;
  std::uint32_t unknowns = 0;
  const double* observed = nullptr;
  bool open = false;
  bool optional = false;  ///< A clause's plain atom, which is looked up and not joined.

  /// The atom's arguments under a substitution, as a key for any index of its relation.
  auto key(const Values& values) const {
    return [constants = values.data(), at = slots.data()](std::size_t position) { return constants[at[position]]; };
  }
};

struct Test {
  rules::Comparison::Kind kind = rules::Comparison::Kind::equal;
  rules::ArgumentType type = rules::ArgumentType::text;
  std::uint32_t left = 0;
  std::uint32_t right = 0;
};

struct Query {
  /// The database and the rule must outlive the query.
  Query(const Database& facts, const rules::Rule& source);

  /// Gives the atom's constants slots of their own. Unless `summing`, a summed variable is like any other.
  Pattern make_pattern(const rules::Atom& atom, bool summing = false);
  Test make_test(const rules::Comparison& comparison);

  bool passes(const Test& test, const Values& substitution) const {
    using Kind = rules::Comparison::Kind;
    const Constant left = substitution[test.left];
    const Constant right = substitution[test.right];
    if (test.kind == Kind::equal || test.kind == Kind::different) return (left == right) == (test.kind == Kind::equal);
    return before(left, right, test.type) == (test.kind == Kind::before);
  }

  std::string text(Constant constant) const;
  /// Whether the slot holds a constant of the rule, not a variable.
  bool is_constant(std::uint32_t slot) const { return slot >= rule->variables.size(); }

  const Database* database;
  const rules::Rule* rule;
  const rules::Linear* linear;  ///< Null for a clause.
  std::vector<Pattern> atoms;   ///< The summands, or a clause's negated atoms and then its plain ones.
  Few<Test> tests;
  Values values;  ///< With the constants filled in.

 private:
  std::uint32_t slot_of(const rules::Term& term);
  /// The constant's position in `strangers_`, if it is one.
  std::optional<std::size_t> stranger(Constant constant) const;
  bool before(Constant left, Constant right, rules::ArgumentType type) const;

  /// The rule's constants that no fact mentions. They are numbered on from the symbols, which must not change.
  std::vector<std::string> strangers_;
};

/// An InputError about a rule: "FILE:LINE: the rule `TEXT` PROBLEM".
InputError rule_error(const rules::Rule& rule, const std::string& problem);

}  // namespace deephinge::ground
