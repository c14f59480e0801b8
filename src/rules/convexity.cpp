// Which rules may have a negative weight.
#include <algorithm>

#include "scope.hpp"

namespace deephinge::rules {
namespace {

/// Whether the two sides never cross on the unit box.
bool keeps_one_sign(const Linear& linear) {
  if (linear.constant.kind != Coefficient::Kind::number) return false;
  double lowest = -linear.constant.number;
  double highest = lowest;
  for (const auto& [coefficient, atom] : linear.summands) {
    if (coefficient.kind != Coefficient::Kind::number ||
        std::ranges::count(atom.terms, Term::Kind::summed, &Term::kind) > 0)
      return false;
    (coefficient.number < 0 ? lowest : highest) += coefficient.number;
  }
  return lowest >= 0 || highest <= 0;
}

bool has_no_corner(const Rule& rule) {
  const auto* linear = std::get_if<Linear>(&rule.body);
  return linear != nullptr ? keeps_one_sign(*linear) : rule.atoms().size() == 1;
}

/// The rule's text with its relation reversed, or with the last literal of its head negated.
std::string opposite(std::string text, const Node& formula) {
  if (formula.relates())
    return text.replace(formula.printed, formula.token.size(), formula.kind == Syntax::at_most ? ">=" : "<=");
  const Node* last = &formula[0];
  if (formula.kind != Syntax::implied_by) last = formula.kind == Syntax::implies ? &formula[1] : &formula;
  while (last->kind == Syntax::brackets || last->kind == Syntax::disjunction) last = &last->children.back();
  if (last->kind == Syntax::negation) return text.erase(last->printed, 1);
  return text.insert(last->compares() ? (*last)[0].printed : last->printed, 1, '!');
}

}  // namespace

void require_convex(const Rule& rule, const Node& weight, const Node& formula, const Source& source) {
  if (rule.weight.value_or(0) >= 0 || (!rule.squared && has_no_corner(rule))) return;
  const std::string advice =
      formula.kind == Syntax::equal
          ? "state with <= or >= which side should be larger, under a positive weight"
          : fmt::format("to push the other way, write {}: {}", weight.token.substr(1), opposite(rule.text, formula));
  source.fail(weight.token, "a negative weight on this rule makes the energy non-convex; {}", advice);
}

}  // namespace deephinge::rules
