#include "filter.hpp"

#include <algorithm>

namespace deephinge::ground {

using ConditionKind = rules::Condition::Kind;

Filter::Filter(Query& query, std::uint32_t variable) : variable_(variable) {
  for (const rules::Filter& filter : query.linear->filters) {
    if (filter.variable == variable) root_.operands.push_back(compile(query, filter.condition));
  }
}

Filter::Node Filter::compile(Query& query, const rules::Condition& condition) {
  Node node{.kind = condition.kind, .negated = condition.negated};
  if (node.kind == ConditionKind::comparison) node.test = query.make_test(condition.comparison);
  if (node.kind == ConditionKind::atom) node.atom = query.make_pattern(condition.atom);
  if (node.atom.open) {
    throw rule_error(*query.rule, fmt::format("filters on {}, which is open; a filter may use only predicates that "
                                              "are wholly observed",
                                              query.database->schema()[node.atom.predicate].name));
  }
  for (const auto& operand : condition.operands) node.operands.push_back(compile(query, operand));
  return node;
}

bool Filter::holds(const Node& node, const Query& query, const Values& values) {
  if (node.kind == ConditionKind::comparison) return query.passes(node.test, values);
  if (node.kind == ConditionKind::atom) {
    const std::uint32_t row = node.atom.index->first(node.atom.key(values));
    return node.negated != (row != kAbsent && (row < node.atom.unknowns || node.atom.observed[row] > 0));
  }
  const bool decisive = node.kind == ConditionKind::any;
  for (const Node& operand : node.operands) {
    if (holds(operand, query, values) == decisive) return decisive;
  }
  return !decisive;
}

void Filter::prepare(Node& node) const {
  for (Node& operand : node.operands) prepare(operand);
  if (node.kind != ConditionKind::atom || node.negated) return;
  Positions others = 0;
  for (std::size_t position = 0; position < node.atom.slots.size(); ++position) {
    if (node.atom.slots[position] == variable_) {
      node.position = position;
    } else {
      others |= position_bit(position);
    }
  }
  if (node.atom.slots[node.position] == variable_) node.guide = &node.atom.relation->index(others);
}

double Filter::reach(const Node& node, const Values& values) {
  if (node.guide != nullptr) return static_cast<double>(node.guide->rows(node.atom.key(values)).size());
  const bool any = node.kind == ConditionKind::any;
  double count = any ? 0 : std::numeric_limits<double>::infinity();
  for (const Node& operand : node.operands) {
    count = any ? count + reach(operand, values) : std::min(count, reach(operand, values));
  }
  return count;
}

void Filter::collect(const Node& node, const Values& values, std::vector<Constant>& constants) {
  if (node.guide != nullptr) {
    const data::Table& table = node.atom.relation->table();
    for (const auto row : node.guide->rows(node.atom.key(values))) constants.push_back(table[row][node.position]);
  } else if (node.kind == ConditionKind::any) {
    for (const Node& operand : node.operands) collect(operand, values, constants);
  } else {
    // Not min_element, which measures an operand once for each comparison.
    std::pair<double, const Node*> narrowest{std::numeric_limits<double>::infinity(), node.operands.data()};
    for (const Node& operand : node.operands) narrowest = std::min(narrowest, {reach(operand, values), &operand});
    collect(*narrowest.second, values, constants);
  }
}

bool Filter::suggest(const Values& values, std::size_t limit, std::vector<Constant>& constants) const {
  if (reach(root_, values) >= static_cast<double>(limit)) return false;
  constants.clear();
  collect(root_, values, constants);
  sort_distinct(constants);
  return true;
}

void sort_distinct(std::vector<Constant>& constants) {
  std::sort(constants.begin(), constants.end());
  constants.erase(std::unique(constants.begin(), constants.end()), constants.end());
}

}  // namespace deephinge::ground
