// Finds repeated rules by a key: a spelling that ignores weights, the order of terms and the form of an implication.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "deephinge/rules/parse.hpp"

namespace deephinge::rules {
namespace {

struct Keys {
  const Rule& rule;

  std::string operator()(const Term& term) const {
    if (term.kind == Term::Kind::constant) return fmt::format("{}'{}", term.constant.size(), term.constant);
    return fmt::format("{}{}", index(term.kind), rule.variables[term.variable]);
  }
  std::string operator()(const Atom& atom) const {
    return fmt::format("{}{}", index(atom.predicate), list(atom.terms));
  }
  std::string operator()(const Comparison& comparison) const {
    return fmt::format("{}:{}:{}", (*this)(comparison.left), index(comparison.kind), (*this)(comparison.right));
  }
  std::string operator()(const Coefficient& coefficient) const {
    if (coefficient.kind == Coefficient::Kind::cardinality) return rule.variables[coefficient.variable];
    return fmt::format("{}:{}{}", index(coefficient.kind), coefficient.number + 0, list(coefficient.operands));
  }
  std::string operator()(const Condition& condition) const {
    if (condition.kind == Condition::Kind::atom) return fmt::format("{}{}", condition.negated, (*this)(condition.atom));
    if (condition.kind == Condition::Kind::comparison) return (*this)(condition.comparison);
    return fmt::format("{}{}", index(condition.kind), set(condition.operands));
  }
  std::string operator()(const Filter& filter) const {
    return rule.variables[filter.variable] + ':' + (*this)(filter.condition);
  }
  std::string operator()(const Summand& summand) const {
    return (*this)(summand.coefficient) + '*' + (*this)(summand.atom);
  }
  std::string operator()(const Clause& clause) const {
    return set(clause.negated) + set(clause.plain) + set(clause.conditions);
  }
  std::string operator()(const Linear& linear) const {
    return fmt::format("{}{}:{}{}{}", set(linear.summands), index(linear.relation), (*this)(linear.constant),
                       set(linear.conditions), set(linear.filters));
  }

  template <class Part>
  std::vector<std::string> each(const std::vector<Part>& parts) const {
    std::vector<std::string> keys(parts.size());
    std::transform(parts.begin(), parts.end(), keys.begin(), *this);
    return keys;
  }
  template <class Part>
  std::string list(const std::vector<Part>& parts) const {
    return fmt::format("({})", fmt::join(each(parts), ","));
  }
  template <class Part>
  std::string set(const std::vector<Part>& parts) const {
    auto keys = each(parts);
    std::sort(keys.begin(), keys.end());
    return fmt::format("[{}]", fmt::join(keys, ","));
  }
};

}  // namespace

void drop_repeated_rules(std::vector<Rule>& rules, const Warn& warn) {
  std::unordered_map<std::string, Location> seen;
  std::vector<Rule> kept;
  for (auto& rule : rules) {
    const auto key = fmt::format("{} {} {}", rule.weight.has_value(), rule.squared, std::visit(Keys{rule}, rule.body));
    if (const auto [first, fresh] = seen.emplace(key, rule.where); fresh) {
      kept.push_back(std::move(rule));
    } else {
      warn(fmt::format("{}: this rule repeats the one at {} and is skipped, whatever its weight", rule.where.text(),
                       first->second.text()));
    }
  }
  rules = std::move(kept);
}

}  // namespace deephinge::rules
