#include "deephinge/rules/rule.hpp"

#include <algorithm>
#include <cmath>

namespace deephinge::rules {
namespace {

void collect_atoms(const Condition& condition, std::vector<const Atom*>& atoms) {
  if (condition.kind == Condition::Kind::atom) atoms.push_back(&condition.atom);
  for (const auto& operand : condition.operands) collect_atoms(operand, atoms);
}

}  // namespace

double Coefficient::evaluate(std::span<const double> cardinalities) const {
  if (kind == Kind::number) return number;
  if (kind == Kind::cardinality) return cardinalities[variable];
  const double left = operands[0].evaluate(cardinalities);
  const double right = operands[1].evaluate(cardinalities);
  // Otherwise a minimum, or a second division, would hide a division by zero.
  if (!std::isfinite(left) || !std::isfinite(right)) return std::nan("");
  switch (kind) {
    case Kind::add:
      return left + right;
    case Kind::subtract:
      return left - right;
    case Kind::multiply:
      return left * right;
    case Kind::divide:
      return left / right;
    case Kind::minimum:
      return std::min(left, right);
    default:
      return std::max(left, right);
  }
}

bool Coefficient::counts(std::size_t summed_variable) const {
  if (kind == Kind::cardinality) return variable == summed_variable;
  return std::ranges::any_of(operands, [&](const Coefficient& operand) { return operand.counts(summed_variable); });
}

bool Linear::counts(std::size_t summed_variable) const {
  const auto scales = [&](const Summand& summand) { return summand.coefficient.counts(summed_variable); };
  return constant.counts(summed_variable) || std::ranges::any_of(summands, scales);
}

std::vector<const Atom*> Rule::atoms() const {
  std::vector<const Atom*> atoms;
  if (const auto* clause = std::get_if<Clause>(&body)) {
    for (const auto& atom : clause->negated) atoms.push_back(&atom);
    for (const auto& atom : clause->plain) atoms.push_back(&atom);
    return atoms;
  }
  const auto& linear = std::get<Linear>(body);
  for (const auto& summand : linear.summands) atoms.push_back(&summand.atom);
  for (const auto& filter : linear.filters) collect_atoms(filter.condition, atoms);
  return atoms;
}

std::string Rule::with_weight(double value) const {
  if (!weight) return text;
  std::string number = fmt::format("{}", value);
  std::erase(number, '+');  // PSL refuses 1e+20.
  return number + ": " + text;
}

}  // namespace deephinge::rules
