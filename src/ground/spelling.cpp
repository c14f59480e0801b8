// Ground rules as text.
#include <fmt/format.h>

#include <cmath>

#include "deephinge/base/text.hpp"
#include "deephinge/ground/describe.hpp"

namespace deephinge::ground {
namespace {

constexpr std::array kRelationSigns{"<=", ">=", "="};

std::string readable_clause(const GroundRule& clause, const rules::Schema& schema) {
  std::vector<std::string> body;
  std::vector<std::string> head;
  for (const auto& atom : clause.atoms) (atom.coefficient > 0 ? body : head).push_back(readable_text(atom, schema));
  if (head.empty()) {
    head.push_back(fmt::format("!{}", body.back()));
    body.pop_back();
  }
  return fmt::format("{}{}{}", fmt::join(body, " & "), body.empty() ? "" : " -> ", fmt::join(head, " | "));
}

std::string java_float(double number) {
  std::string text;
  append_java_float(number, text);
  return text;
}

}  // namespace

std::string readable_text(const GroundAtom& atom, const rules::Schema& schema) {
  return data::atom_text(schema[atom.predicate].name, atom.arguments);
}

std::string readable_text(const GroundRule& ground_rule, const rules::Schema& schema) {
  const auto* linear = std::get_if<rules::Linear>(&ground_rule.rule->body);
  if (linear == nullptr) return readable_clause(ground_rule, schema);
  std::string text;
  for (const auto& atom : ground_rule.atoms) {
    const bool minus = atom.coefficient < 0;
    text += text.empty() ? (minus ? "-" : "") : (minus ? " - " : " + ");
    if (std::abs(atom.coefficient) != 1) text += fmt::format("{:.6g} * ", std::abs(atom.coefficient));
    text += readable_text(atom, schema);
  }
  return fmt::format("{} {} {:.6g}", text.empty() ? "0" : text, kRelationSigns[index(linear->relation)],
                     ground_rule.constant + 0.0);
}

std::string psl_header() { return "Weight\tSquared?\tRule\n"; }

std::string psl_lines(const GroundRule& ground_rule, const rules::Schema& schema, double weight) {
  const rules::Rule& rule = *ground_rule.rule;
  const auto* linear = std::get_if<rules::Linear>(&rule.body);
  const std::string start = fmt::format("{}\t{}\t", rule.weight ? java_float(weight) : ".", rule.squared);
  std::vector<std::string> parts;
  for (const auto& atom : ground_rule.atoms) {
    const std::string text = data::atom_text(schema[atom.predicate].upper_name(), atom.arguments);
    if (linear != nullptr) {
      parts.push_back(fmt::format("{} * {}", java_float(atom.coefficient), text));
    } else {
      parts.push_back(atom.coefficient > 0 ? fmt::format("~( {} )", text) : text);
    }
  }
  if (linear == nullptr) {
    return parts.size() == 1 ? start + parts[0] + '\n' : fmt::format("{}( {} )\n", start, fmt::join(parts, " | "));
  }
  const auto line = [&](const char* sign) {
    return fmt::format("{}{} {} {}\n", start, fmt::join(parts, " + "), sign, java_float(ground_rule.constant));
  };
  if (rule.weight && linear->relation == rules::Linear::Relation::equal) return line("<=") + line(">=");
  return line(kRelationSigns[index(linear->relation)]);
}

}  // namespace deephinge::ground
