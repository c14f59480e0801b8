// Logical rules as one disjunction.
#include <algorithm>

#include "scope.hpp"

namespace deephinge::rules {
namespace {

enum class Side { body, head };

/// Adds a side's literals, with the signs that they have in the disjunction.
void collect_literals(const Node& node, Side side, const Scope& scope, std::vector<Literal>& literals) {
  const Node& inner = node.unbracketed();
  if (inner.kind == Syntax::disjunction && side == Side::body) {
    scope.source().fail(inner.token,
                        "a rule's body joins atoms with '&', never '|'; write one rule for each alternative");
  }
  if (inner.kind == Syntax::conjunction && side == Side::head) {
    scope.source().fail(
        inner.token,
        "'&' belongs in a rule's body, before '->'; a head joins atoms with '|', so write one rule for each");
  }
  if (inner.kind == Syntax::conjunction || inner.kind == Syntax::disjunction) {
    for (const auto& operand : inner.children) collect_literals(operand, side, scope, literals);
    return;
  }
  const Literal literal = scope.literal(inner);
  literals.push_back({literal.node, literal.negated != (side == Side::body)});
}

std::vector<Literal> disjuncts(const Node& formula, const Scope& scope) {
  std::vector<Literal> literals;
  if (formula.kind == Syntax::implies || formula.kind == Syntax::implied_by) {
    const bool forward = formula.kind == Syntax::implies;
    collect_literals(formula[0], forward ? Side::body : Side::head, scope, literals);
    collect_literals(formula[1], forward ? Side::head : Side::body, scope, literals);
  } else {
    collect_literals(formula, Side::head, scope, literals);
  }
  return literals;
}

void add_once(std::vector<Atom>& atoms, Atom atom) {
  if (std::ranges::find(atoms, atom) == atoms.end()) atoms.push_back(std::move(atom));
}

Atom bind_unsummed(const Node& atom, Scope& scope) {
  scope.bind(atom);
  return scope.use(atom);
}

}  // namespace

std::variant<Clause, Linear> lower_clause(const Node& formula, Scope& scope) {
  const auto literals = disjuncts(formula, scope);
  if (std::ranges::all_of(literals, [](const Literal& literal) { return literal.node->compares(); })) {
    scope.source().fail(formula.token, "a rule needs at least one atom");
  }
  if (literals.size() == 1 && !literals[0].negated) {
    return Linear{.summands = {{{.number = 1}, bind_unsummed(*literals[0].node, scope)}},
                  .relation = Linear::Relation::at_least,
                  .constant = {.number = 1}};
  }
  Clause clause;
  for (const auto& [node, negated] : literals) {
    if (negated && !node->compares()) add_once(clause.negated, bind_unsummed(*node, scope));
  }
  for (const auto& [node, negated] : literals) {
    // A true literal would satisfy the clause, so only substitutions that make a comparison's literal false matter.
    if (node->compares()) {
      clause.conditions.push_back(scope.compare({node, !negated}));
    } else if (!negated) {
      add_once(clause.plain, scope.use(*node));
    }
  }
  return clause;
}

}  // namespace deephinge::rules
