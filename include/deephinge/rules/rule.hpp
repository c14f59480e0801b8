// Rules after parsing and checking: templates that grounding turns into linear rows.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "deephinge/rules/schema.hpp"

namespace deephinge::rules {

struct Term {
  enum class Kind { variable, summed, constant };
  Kind kind = Kind::variable;
  std::size_t variable = 0;  ///< A position in Rule::variables, unless this is a constant.
  std::string constant;      ///< In its canonical spelling.

  bool operator==(const Term&) const = default;
};

struct Atom {
  PredicateId predicate{};
  std::vector<Term> terms;

  bool operator==(const Atom&) const = default;
};

/// A test on two terms that selects substitutions and never enters a row.
struct Comparison {
  enum class Kind { equal, different, before, not_before };
  Kind kind = Kind::equal;
  Term left;
  Term right;
  ArgumentType type = ArgumentType::text;  ///< Decides the order.
};

/// A logical rule as one disjunction: d = Σ negated − Σ plain − (|negated| − 1).
struct Clause {
  std::vector<Atom> negated;  ///< Their join binds every variable.
  std::vector<Atom> plain;
  std::vector<Comparison> conditions;  ///< All must hold.
};

/// Arithmetic over numbers and the sizes of sums.
struct Coefficient {
  enum class Kind { number, cardinality, add, subtract, multiply, divide, minimum, maximum };
  Kind kind = Kind::number;
  double number = 0;
  std::size_t variable = 0;  ///< The summed variable of a cardinality.
  std::vector<Coefficient> operands;

  /// `cardinalities` is indexed by variable. A division by zero gives a value that is not finite.
  double evaluate(std::span<const double> cardinalities) const;
  /// Whether the value depends on the size of this variable's sum.
  bool counts(std::size_t summed_variable) const;
};

/// A boolean formula over closed atoms and comparisons.
struct Condition {
  enum class Kind { atom, comparison, all, any };
  Kind kind = Kind::all;
  bool negated = false;  ///< Only for an atom.
  Atom atom;
  Comparison comparison;
  std::vector<Condition> operands;
};

struct Filter {
  std::size_t variable = 0;
  Condition condition;
};

struct Summand {
  Coefficient coefficient;
  Atom atom;
};

/// An arithmetic rule: Σ summands RELATION constant.
struct Linear {
  enum class Relation { at_most, at_least, equal };
  std::vector<Summand> summands;
  Relation relation = Relation::equal;
  Coefficient constant;
  std::vector<Comparison> conditions;  ///< All must hold.
  std::vector<Filter> filters;

  /// Whether any coefficient depends on the size of this variable's sum.
  bool counts(std::size_t summed_variable) const;
};

struct Rule {
  std::optional<double> weight;  ///< Nothing for a hard rule.
  bool squared = false;
  std::variant<Clause, Linear> body;
  std::vector<std::string> variables;
  std::string text;  ///< As written, on one line, without the weight and its colon.
  Location where;

  /// Every atom that the rule mentions, those of filters too.
  std::vector<const Atom*> atoms() const;
  /// The text with this weight in front, if the rule is weighted: a line of a rule file.
  std::string with_weight(double value) const;
};

inline std::size_t count_weighted(std::span<const Rule> rules) {
  return std::ranges::count_if(rules, [](const Rule& rule) { return rule.weight.has_value(); });
}

}  // namespace deephinge::rules
