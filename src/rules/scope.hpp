// Gives a rule's names their meaning: predicates from the schema, and variables with their types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "syntax.hpp"

namespace deephinge::rules {

/// An atom or a comparison, without its brackets and negations.
struct Literal {
  const Node* node = nullptr;
  bool negated = false;
};

class Scope {
 public:
  Scope(const Schema& schema, const Source& source) : schema_(schema), source_(source) {}

  const Source& source() const { return source_; }
  std::vector<std::string> names() const;

  /// An atom of the rule's query, which introduces its variables.
  Atom bind(const Node& atom);

  /// An atom or comparison that may use only the plain variables introduced so far, and `filtered`.
  Atom use(const Node& atom, std::optional<std::size_t> filtered = {}) const;
  Comparison compare(const Literal& comparison, std::optional<std::size_t> filtered = {}) const;

  /// The summed variable that a cardinality or a filter names.
  std::size_t summed(const Node& node) const;

  double number(const Node& node) const;
  Literal literal(const Node& node) const;

 private:
  struct Variable {
    std::string_view name;
    ArgumentType type = ArgumentType::text;
    bool summed = false;
  };

  PredicateId predicate(const Node& atom) const;
  std::optional<std::size_t> find(std::string_view name) const;
  std::size_t introduce(const Node& term, ArgumentType type);
  std::size_t known(const Node& term, std::optional<std::size_t> filtered) const;
  Term term(const Node& node, ArgumentType type, std::optional<std::size_t> filtered) const;
  void require_type(const Node& term, std::size_t variable, ArgumentType type) const;
  Term constant(const Node& node, ArgumentType type) const;

  const Schema& schema_;
  const Source& source_;
  std::vector<Variable> variables_;
};

/// A logical rule. One that is a lone positive literal has no query of its own, and becomes `atom >= 1`.
std::variant<Clause, Linear> lower_clause(const Node& formula, Scope& scope);

Linear lower_linear(const Node& relation, std::span<const Node> filters, Scope& scope);

}  // namespace deephinge::rules
