// Logical rules as one disjunction.
#include <algorithm>

#include "scope.hpp"

namespace deephinge::rules {
namespace {

enum class Side { body, head };

struct Disjunct {
  const Node* node;
  bool negated;  ///< In the disjunction.
  Side side;
};

/// Adds a side's literals, with the signs that they have in the disjunction.
void collect_literals(const Node& node, Side side, const Scope& scope, std::vector<Disjunct>& literals) {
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
  literals.push_back({literal.node, literal.negated != (side == Side::body), side});
}

std::vector<Disjunct> disjuncts(const Node& formula, const Scope& scope) {
  std::vector<Disjunct> literals;
  if (formula.kind == Syntax::implies || formula.kind == Syntax::implied_by) {
    const bool forward = formula.kind == Syntax::implies;
    collect_literals(formula[0], forward ? Side::body : Side::head, scope, literals);
    collect_literals(formula[1], forward ? Side::head : Side::body, scope, literals);
  } else {
    collect_literals(formula, Side::head, scope, literals);
  }
  return literals;
}

/// The atoms of one sign. A literal that one side repeats counts once, but the body and the head each count their own.
class Atoms {
 public:
  void add(Atom atom, const Disjunct& literal, const Source& source) {
    auto& same_side = literal.side == Side::body ? body_ : head_;
    if (std::ranges::count(same_side, atom) > 0) return;
    if (std::ranges::count(all, atom) > 0) {
      source.warn(
          fmt::format("{}: this atom is in both the body and the head, and counts in each; PSL counts it once, "
                      "so take it out of the body to get PSL's answer",
                      source.place(literal.node->token).where.text()));
    }
    same_side.push_back(atom);
    all.push_back(std::move(atom));
  }

  std::vector<Atom> all;

 private:
  std::vector<Atom> body_;
  std::vector<Atom> head_;
};

Atom bind_unsummed(const Node& atom, Scope& scope) {
  scope.bind(atom);
  return scope.use(atom);
}

}  // namespace

std::variant<Clause, Linear> lower_clause(const Node& formula, Scope& scope) {
  const auto literals = disjuncts(formula, scope);
  if (std::ranges::all_of(literals, [](const Disjunct& literal) { return literal.node->compares(); })) {
    scope.source().fail(formula.token, "a rule needs at least one atom");
  }
  if (literals.size() == 1 && !literals[0].negated) {
    return Linear{.summands = {{{.number = 1}, bind_unsummed(*literals[0].node, scope)}},
                  .relation = Linear::Relation::at_least,
                  .constant = {.number = 1}};
  }
  Clause clause;
  Atoms negated;
  Atoms plain;
  for (const auto& literal : literals) {
    if (literal.negated && !literal.node->compares()) {
      negated.add(bind_unsummed(*literal.node, scope), literal, scope.source());
    }
  }
  for (const auto& literal : literals) {
    // A true literal would satisfy the clause, so only substitutions that make a comparison's literal false matter.
    if (literal.node->compares()) {
      clause.conditions.push_back(scope.compare({literal.node, !literal.negated}));
    } else if (!literal.negated) {
      plain.add(scope.use(*literal.node), literal, scope.source());
    }
  }
  clause.negated = std::move(negated.all);
  clause.plain = std::move(plain.all);
  return clause;
}

}  // namespace deephinge::rules
