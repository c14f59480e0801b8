#include "advice.hpp"

#include <fmt/format.h>

#include "spelling.hpp"

namespace deephinge::ground {
namespace {

std::string term_text(const rules::Term& term, const rules::Rule& rule) {
  return term.kind == rules::Term::Kind::constant ? quote_constant(term.constant) : rule.variables[term.variable];
}

std::string template_text(const rules::Atom& atom, const rules::Rule& rule, const rules::Schema& schema) {
  std::vector<std::string> terms;
  terms.reserve(atom.terms.size());
  for (const auto& term : atom.terms) terms.push_back(term_text(term, rule));
  return fmt::format("{}({})", schema[atom.predicate].name, fmt::join(terms, ", "));
}

std::string comparison_text(const rules::Comparison& comparison, const rules::Rule& rule) {
  constexpr std::array kForms{"({} == {})", "({} != {})", "({} % {})", "!({} % {})"};
  return fmt::format(fmt::runtime(kForms[index(comparison.kind)]), term_text(comparison.left, rule),
                     term_text(comparison.right, rule));
}

/// Negates the head. A clause without one becomes a demand that all its atoms be true.
std::string opposite_clause(const rules::Clause& clause, const rules::Rule& rule, const rules::Schema& schema) {
  std::vector<std::string> parts;
  parts.reserve(clause.negated.size() + clause.conditions.size() + clause.plain.size());
  for (const auto& atom : clause.negated) parts.push_back(template_text(atom, rule, schema));
  for (const auto& comparison : clause.conditions) parts.push_back(comparison_text(comparison, rule));
  if (clause.plain.empty()) return fmt::format("{} = {}", fmt::join(parts, " + "), clause.negated.size());
  for (const auto& atom : clause.plain) parts.push_back(fmt::format("!{}", template_text(atom, rule, schema)));
  const std::string head = parts.back();
  parts.pop_back();
  return parts.empty() ? head : fmt::format("{} -> {}", fmt::join(parts, " & "), head);
}

/// Turns the relation round. An equality has no opposite, so one of its two sides is suggested.
std::string opposite_linear(std::string text) {
  char quote = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char before = text[i - 1];
    if (quote != 0) {
      if (text[i] == quote) quote = 0;
      if (text[i] == '\\') ++i;
    } else if (text[i] == '\'' || text[i] == '"') {
      quote = text[i];
    } else if (text[i] == '=' && (before == '<' || before == '>')) {
      text[i - 1] = before == '<' ? '>' : '<';
      break;
    } else if (text[i] == '=' && before != '=' && before != '!' && before != '~' && text[i + 1] != '=') {
      text.insert(i, 1, '>');
      break;
    }
  }
  return text;
}

}  // namespace

std::string opposite_rule(const rules::Rule& rule, const rules::Schema& schema) {
  const auto* clause = std::get_if<rules::Clause>(&rule.body);
  const std::string text = clause == nullptr ? opposite_linear(rule.text)
                                             : opposite_clause(*clause, rule, schema) + (rule.squared ? " ^2" : "");
  return fmt::format("{}: {}", -rule.weight.value_or(0), text);
}

}  // namespace deephinge::ground
