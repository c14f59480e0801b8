#include "scope.hpp"

#include <charconv>

#include "deephinge/base/text.hpp"

namespace deephinge::rules {
namespace {

std::string unescape(std::string_view quoted, const Source& source) {
  constexpr std::string_view kEscapes = "\\'\"tnr";
  constexpr std::string_view kEscaped = "\\'\"\t\n\r";
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (const auto escape = kEscapes.find(quoted[++i]); escape != std::string_view::npos) {
      text += kEscaped[escape];
    } else {
      source.fail(quoted.substr(i - 1), R"(unknown escape; the escapes are \\ \' \" \t \n \r)");
    }
  }
  return text;
}

Comparison::Kind comparison_kind(Syntax written, bool negated) {
  if (written == Syntax::before) return negated ? Comparison::Kind::not_before : Comparison::Kind::before;
  return (written == Syntax::same) != negated ? Comparison::Kind::equal : Comparison::Kind::different;
}

}  // namespace

std::vector<std::string> Scope::names() const {
  std::vector<std::string> names;
  names.reserve(variables_.size());
  for (const auto& variable : variables_) names.emplace_back(variable.name);
  return names;
}

Atom Scope::bind(const Node& atom) {
  Atom result{predicate(atom)};
  for (const auto& argument : atom.children) {
    const auto type = schema_[result.predicate].types[result.terms.size()];
    const auto kind = argument.kind == Syntax::summed ? Term::Kind::summed : Term::Kind::variable;
    result.terms.push_back(argument.kind == Syntax::constant ? constant(argument, type)
                                                             : Term{kind, introduce(argument, type)});
  }
  return result;
}

Atom Scope::use(const Node& atom, std::optional<std::size_t> filtered) const {
  Atom result{predicate(atom)};
  for (const auto& argument : atom.children) {
    const auto type = schema_[result.predicate].types[result.terms.size()];
    result.terms.push_back(term(argument, type, filtered));
    if (argument.kind != Syntax::constant) require_type(argument, result.terms.back().variable, type);
  }
  return result;
}

Comparison Scope::compare(const Literal& comparison, std::optional<std::size_t> filtered) const {
  const Node& node = *comparison.node;
  std::optional<ArgumentType> shared;
  for (const auto& side : node.children) {
    if (side.kind == Syntax::constant) continue;
    const auto type = variables_[known(side, filtered)].type;
    if (shared && *shared != type && node.kind == Syntax::before) {
      source_.fail(node.token, "{} and {} cannot be ordered; declare one type for both", describe(*shared),
                   describe(type));
    }
    shared = type;
  }
  const auto type = shared.value_or(ArgumentType::text);
  return {comparison_kind(node.kind, comparison.negated), term(node[0], type, filtered), term(node[1], type, filtered),
          type};
}

std::size_t Scope::summed(const Node& node) const {
  const auto variable = find(node.token);
  if (!variable || !variables_[*variable].summed) {
    source_.fail(node.token, "only a summation variable has a size or a filter, and no atom of this rule has +{}",
                 node.token);
  }
  return *variable;
}

double Scope::number(const Node& node) const {
  double value = 0;
  if (std::from_chars(node.token.data(), node.token.data() + node.token.size(), value).ec != std::errc()) {
    source_.fail(node.token, "the number is too large or too small for a 64-bit float");
  }
  return value;
}

Literal Scope::literal(const Node& node) const {
  const Node& inner = node.unbracketed();
  if (inner.kind == Syntax::atom || inner.compares()) return {&inner};
  if (inner.kind == Syntax::conjunction || inner.kind == Syntax::disjunction) {
    source_.fail(inner.token,
                 "only one atom can be negated, not a group; write !A | !B for !(A & B), and !A & !B for !(A | B)");
  }
  if (inner.kind != Syntax::negation) {
    source_.fail(inner.token,
                 "a logical formula has no numbers or arithmetic; a weight needs a colon after it, and an arithmetic "
                 "rule needs =, <= or >=");
  }
  const Literal operand = literal(inner[0]);
  return {operand.node, !operand.negated};
}

PredicateId Scope::predicate(const Node& atom) const {
  const auto id = schema_.find(atom.token);
  if (!id) {
    source_.fail(atom.token, "the predicate {} is not declared{}", quote(atom.token), schema_.suggest(atom.token));
  }
  if (const std::size_t arity = schema_[*id].arity(); arity != atom.children.size()) {
    source_.fail(atom.token, "{} takes {}; found {}", schema_[*id].name, counted(arity, "argument"),
                 atom.children.size());
  }
  return *id;
}

std::optional<std::size_t> Scope::find(std::string_view name) const {
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].name == name) return i;
  }
  return {};
}

std::size_t Scope::introduce(const Node& term, ArgumentType type) {
  const bool summed = term.kind == Syntax::summed;
  if (const auto variable = find(term.token)) {
    if (summed || variables_[*variable].summed) {
      source_.fail(term.token, "the summation variable {} may appear in only one place; rename one of them",
                   term.token);
    }
    require_type(term, *variable, type);
    return *variable;
  }
  if (term.token.starts_with('_')) source_.fail(term.token, "a variable starts with a letter");
  variables_.push_back({term.token, type, summed});
  return variables_.size() - 1;
}

std::size_t Scope::known(const Node& term, std::optional<std::size_t> filtered) const {
  if (term.kind == Syntax::summed) {
    source_.fail(term.token, "only the atoms of an arithmetic rule can sum over a variable");
  }
  const auto variable = find(term.token);
  if (!variable) {
    source_.fail(term.token, "nothing gives the variable {} its values; use it in {}", term.token,
                 filtered ? "an atom of the rule itself" : "an atom of the rule's body that is not negated");
  }
  if (variables_[*variable].summed && variable != filtered) {
    source_.fail(term.token, "the summation variable {0} can be tested only in its own filter, {{{0}: ...}}",
                 term.token);
  }
  return *variable;
}

Term Scope::term(const Node& node, ArgumentType type, std::optional<std::size_t> filtered) const {
  return node.kind == Syntax::constant ? constant(node, type) : Term{Term::Kind::variable, known(node, filtered)};
}

void Scope::require_type(const Node& term, std::size_t variable, ArgumentType type) const {
  if (variables_[variable].type == type) return;
  source_.fail(term.token,
               "the variable {} is {} here but {} elsewhere in the rule; declare one type for both arguments",
               term.token, describe(type), describe(variables_[variable].type));
}

Term Scope::constant(const Node& node, ArgumentType type) const {
  const std::string text = unescape(node.token, source_);
  auto canonical = canonical_constant(text, type);
  if (!canonical) source_.fail(node.token, "this argument is {}, and {} is not one", describe(type), quote(text));
  return {.kind = Term::Kind::constant, .constant = std::move(*canonical)};
}

}  // namespace deephinge::rules
