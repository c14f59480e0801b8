#include "deephinge/rules/parse.hpp"

#include "scope.hpp"

namespace deephinge::rules {
namespace {

/// Removes the first of a rule's remaining parts and returns it, if it is of this kind.
const Node* take_part(std::span<const Node>& parts, Syntax kind) {
  if (parts.empty() || parts.front().kind != kind) return nullptr;
  return &std::exchange(parts, parts.subspan(1)).front();
}

Rule read_rule(std::string_view& rest, const Schema& schema, const Source& source) {
  Tree tree = read_tree(rest, source);
  std::span<const Node> parts = tree.root.children;
  const Node* weight = take_part(parts, Syntax::weight);
  const Node& formula = parts.front();
  parts = parts.subspan(1);
  const Node* power = take_part(parts, Syntax::power);
  const Node* period = take_part(parts, Syntax::period);

  Rule rule{.squared = power != nullptr && power->token == "2",
            .text = std::move(tree.text),
            .where = source.place(tree.root.token).where};
  Scope scope(schema, source);
  if (weight == nullptr && period == nullptr) {
    source.fail(tree.root.token,
                "a rule needs a weight and a colon before it (1: ...), or if it is hard a period after it");
  }
  if (weight != nullptr && period != nullptr) {
    source.fail(period->token, "a period makes a rule hard, but this one has a weight; remove one of them");
  }
  if (weight == nullptr && power != nullptr) source.fail(power->token, "a hard rule has no power");
  if (!formula.relates() && !parts.empty()) source.fail(parts.front().token, "only an arithmetic rule has filters");
  rule.body = formula.relates() ? lower_linear(formula, parts, scope) : lower_clause(formula, scope);
  rule.variables = scope.names();
  if (weight != nullptr) rule.weight = scope.number(*weight);
  return rule;
}

}  // namespace

std::vector<Rule> parse_rules(std::string_view text, const Location& start, const Schema& schema, const Warn& warn) {
  text = utf8_text(text, start.file);
  Places places(text, start);
  const Locator locator = [&](std::size_t offset) { return places.at(offset); };
  const Source source{text, locator, warn};
  std::vector<Rule> rules;
  skip_gap(text, source);
  while (!text.empty()) rules.push_back(read_rule(text, schema, source));
  return rules;
}

Rule parse_rule(std::string_view text, const Location& start, const Schema& schema, const Warn& warn) {
  Places places(text, start);
  return parse_embedded_rule(
      text, [&](std::size_t offset) { return places.at(offset); }, schema, warn);
}

Rule parse_embedded_rule(std::string_view text, const Locator& locator, const Schema& schema, const Warn& warn) {
  const Source source{text, locator, warn};
  skip_gap(text, source);
  Rule rule = read_rule(text, schema, source);
  if (!text.empty()) {
    source.fail(text, "a second rule starts here, or an operator is missing; write one rule in each string");
  }
  return rule;
}

}  // namespace deephinge::rules
