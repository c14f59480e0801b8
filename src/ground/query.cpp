#include "query.hpp"

#include <algorithm>

namespace deephinge::ground {

Query::Query(const Database& facts, const rules::Rule& source)
    : database(&facts),
      rule(&source),
      linear(std::get_if<rules::Linear>(&source.body)),
      values(source.variables.size()) {
  if (linear != nullptr) {
    atoms.reserve(linear->summands.size());
    for (const auto& summand : linear->summands) atoms.push_back(make_pattern(summand.atom, true));
    for (const auto& comparison : linear->conditions) tests.push_back(make_test(comparison));
    return;
  }
  const auto& clause = std::get<rules::Clause>(source.body);
  atoms.reserve(clause.negated.size() + clause.plain.size());
  for (const auto& atom : clause.negated) atoms.push_back(make_pattern(atom));
  for (const auto& atom : clause.plain) atoms.emplace_back(make_pattern(atom)).optional = true;
  for (const auto& comparison : clause.conditions) tests.push_back(make_test(comparison));
}

Pattern Query::make_pattern(const rules::Atom& atom, bool summing) {
  const Relation& relation = database->relation(atom.predicate);
  Pattern pattern{.predicate = atom.predicate,
                  .relation = &relation,
                  .targets = relation.targets(),
                  .unknowns = relation.unknowns(),
                  .observed = relation.table().values.data(),
                  .open = database->open(atom.predicate)};
  for (const rules::Term& term : atom.terms) {
    if (summing && term.kind == rules::Term::Kind::summed) pattern.summed |= position_bit(pattern.slots.size());
    pattern.slots.push_back(slot_of(term));
  }
  pattern.index = &relation.index(all_positions(atom.terms.size()) & ~pattern.summed);
  return pattern;
}

Test Query::make_test(const rules::Comparison& comparison) {
  return {comparison.kind, comparison.type, slot_of(comparison.left), slot_of(comparison.right)};
}

std::uint32_t Query::slot_of(const rules::Term& term) {
  if (term.kind != rules::Term::Kind::constant) return term.variable;
  if (const auto known = database->symbols().find(term.constant)) {
    values.push_back(*known);
  } else {
    const std::size_t position = std::ranges::find(strangers_, term.constant) - strangers_.begin();
    if (position == strangers_.size()) strangers_.push_back(term.constant);
    values.push_back(Constant{-1 - static_cast<std::int32_t>(database->symbols().table().size() + position)});
  }
  return values.size() - 1;
}

std::optional<std::size_t> Query::stranger(Constant constant) const {
  if (strangers_.empty() || constant >= Constant{0}) return {};
  const auto position = static_cast<std::size_t>(-1 - static_cast<std::int32_t>(constant));
  const std::size_t known = database->symbols().table().size();
  if (position < known) return {};
  return position - known;
}

std::string Query::text(Constant constant) const {
  const auto position = stranger(constant);
  return position ? strangers_[*position] : database->symbols().text(constant);
}

bool Query::before(Constant left, Constant right, rules::ArgumentType type) const {
  if (!stranger(left) && !stranger(right)) return database->symbols().before(left, right, type);
  data::Symbols both;
  const Constant first = both.intern(text(left));
  return both.before(first, both.intern(text(right)), type);
}

InputError rule_error(const rules::Rule& rule, const std::string& problem) {
  return InputError(rule.where, "the rule `{}` {}", rule.text, problem);
}

}  // namespace deephinge::ground
