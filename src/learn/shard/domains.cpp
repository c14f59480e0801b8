#include "domains.hpp"

#include <algorithm>

#include "deephinge/base/disjoint_sets.hpp"

namespace deephinge::learn {
namespace {

using TermKind = rules::Term::Kind;

template <class Visit>
void for_each_leaf(const rules::Condition& condition, Visit& visit) {
  if (condition.operands.empty()) visit(condition);
  for (const auto& operand : condition.operands) for_each_leaf(operand, visit);
}

template <class Visit>
void for_each_filter_leaf(const rules::Rule& rule, rules::Condition::Kind kind, Visit visit) {
  const auto* linear = std::get_if<rules::Linear>(&rule.body);
  if (linear == nullptr) return;
  const auto select = [&](const rules::Condition& leaf) {
    if (leaf.kind == kind) visit(leaf);
  };
  for (const auto& filter : linear->filters) for_each_leaf(filter.condition, select);
}

std::vector<rules::Comparison> comparisons_of(const rules::Rule& rule) {
  auto comparisons = std::visit([](const auto& body) { return body.conditions; }, rule.body);
  for_each_filter_leaf(rule, rules::Condition::Kind::comparison,
                       [&](const auto& leaf) { comparisons.push_back(leaf.comparison); });
  return comparisons;
}

/// The atoms that must exist for the rule to ground.
std::vector<const rules::Atom*> binding_atoms(const rules::Rule& rule) {
  std::vector<const rules::Atom*> atoms;
  if (const auto* clause = std::get_if<rules::Clause>(&rule.body)) {
    for (const auto& atom : clause->negated) atoms.push_back(&atom);
  } else {
    for (const auto& summand : std::get<rules::Linear>(rule.body).summands) atoms.push_back(&summand.atom);
  }
  return atoms;
}

/// The size of a closed predicate's sum counts absent candidates, and those come from all examples.
bool counts_closed_sum(const rules::Rule& rule, const rules::Atom& atom, const rules::Schema& schema) {
  const auto* linear = std::get_if<rules::Linear>(&rule.body);
  if (linear == nullptr || schema[atom.predicate].force_open) return false;
  return std::ranges::any_of(atom.terms, [&](const rules::Term& term) {
    return term.kind == TermKind::summed && linear->counts(term.variable);
  });
}

}  // namespace

std::vector<const rules::Atom*> filter_atoms(const rules::Rule& rule) {
  std::vector<const rules::Atom*> atoms;
  for_each_filter_leaf(rule, rules::Condition::Kind::atom, [&](const auto& leaf) { atoms.push_back(&leaf.atom); });
  return atoms;
}

Domains::Domains(const rules::Schema& schema, std::span<const rules::Rule> rules, const data::Symbols& symbols,
                 const data::Facts& shared) {
  std::size_t positions = 0;
  for (const auto& predicate : schema.predicates) {
    first_position_.push_back(std::exchange(positions, positions + predicate.arity()));
  }
  DisjointSets sets(positions);
  std::vector<std::pair<std::size_t, std::string>> named;
  std::vector<std::size_t> ordered;
  for (const auto& rule : rules) {
    std::vector<std::size_t> home(rule.variables.size(), positions);
    const auto place = [&](const rules::Term& term, std::size_t position) {
      if (term.kind == TermKind::constant) {
        named.emplace_back(position, term.constant);
      } else {
        if (home[term.variable] == positions) home[term.variable] = position;
        sets.join(home[term.variable], position);
      }
    };
    for (const auto* atom : rule.atoms()) {
      for (std::size_t i = 0; i < atom->terms.size(); ++i) {
        place(atom->terms[i], first_position_[index(atom->predicate)] + i);
      }
    }
    for (auto [kind, left, right, type] : comparisons_of(rule)) {
      if (left.kind == TermKind::constant) std::swap(left, right);
      if (left.kind == TermKind::constant) continue;
      place(right, home[left.variable]);
      using Kind = rules::Comparison::Kind;
      if (kind == Kind::before || kind == Kind::not_before) ordered.push_back(home[left.variable]);
    }
  }

  for (std::size_t position = 0; position < positions; ++position) domain_.push_back(sets.find(position));
  ordered_.resize(positions);
  fixed_.resize(positions);
  for (const auto position : ordered) ordered_[domain_[position]] = true;
  for (const auto& [position, text] : named) {
    if (const auto constant = symbols.find(text)) fixed_[domain_[position]].insert(*constant);
  }
  for (const auto id : schema.ids()) {
    for (std::size_t label = 0; label < schema[id].classes; ++label) {
      fixed_[of(id, schema[id].arity() - 1)].insert(static_cast<data::Constant>(label));
    }
    const auto& table = shared.at(id, data::Partition::observations);
    for (std::size_t i = 0; i < table.arguments.size(); ++i) fixed_[of(id, i % table.arity)].insert(table.arguments[i]);
  }
}

bool keeps_examples_apart(const rules::Rule& rule, const rules::Schema& schema, const Domains& domains,
                          const Ownership& ownership) {
  const auto shared = [&](const rules::Atom* atom) { return !ownership.own[index(atom->predicate)]; };
  // The private variables that are known to name things of the example that the first binding atom lies in.
  std::vector<bool> inside(rule.variables.size());
  const auto any_private = [&](const rules::Atom* atom, auto test) {
    for (std::size_t i = 0; i < atom->terms.size(); ++i) {
      const auto& term = atom->terms[i];
      if (term.kind != TermKind::constant && ownership.private_domain[domains.of(atom->predicate, i)] && test(term)) {
        return true;
      }
    }
    return false;
  };
  const auto anchored = [&](const rules::Atom* atom) {
    return any_private(atom, [&](const rules::Term& term) { return inside[term.variable]; });
  };

  auto pending = binding_atoms(rule);
  std::erase_if(pending, shared);
  if (std::ranges::any_of(pending, [&](auto* atom) { return counts_closed_sum(rule, *atom, schema); })) return false;
  auto next = std::ranges::find_if(pending, [&](const rules::Atom* atom) {
    return any_private(atom, [](const rules::Term& term) { return term.kind == TermKind::variable; });
  });
  for (; next != pending.end(); next = std::ranges::find_if(pending, anchored)) {
    any_private(*next, [&](const rules::Term& term) { return !(inside[term.variable] = true); });
    pending.erase(next);
  }
  return pending.empty() &&
         std::ranges::all_of(rule.atoms(), [&](auto* atom) { return shared(atom) || anchored(atom); });
}

}  // namespace deephinge::learn
