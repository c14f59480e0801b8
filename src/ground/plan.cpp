#include "plan.hpp"

#include <algorithm>

#include "order.hpp"

namespace deephinge::ground {
namespace {

/// A loop that never has more candidates than this is not worth a choice of sources.
constexpr std::uint32_t kShortLoop = 16;

/// For each slot, the step that binds it: 0 for constants and summed variables.
using Depths = absl::InlinedVector<std::uint32_t, 12>;

Depths binding_depths(const Query& query, std::span<const std::uint32_t> order) {
  Depths depths(query.values.size());
  for (std::uint32_t depth = 1; depth <= order.size(); ++depth) {
    const Pattern& pattern = query.atoms[order[depth - 1]];
    for (std::size_t position = 0; position < pattern.slots.size(); ++position) {
      const std::uint32_t slot = pattern.slots[position];
      if (depths[slot] == 0 && !query.is_constant(slot) && !(pattern.summed & position_bit(position))) {
        depths[slot] = depth;
      }
    }
  }
  return depths;
}

/// A source without its index, and the positions that the index must cover.
std::pair<Source, Positions> outline_source(const Query& query, std::uint32_t atom, const Depths& depths,
                                            std::uint32_t depth) {
  const Pattern& pattern = query.atoms[atom];
  Source source{.atom = atom};
  Positions bound = 0;
  for (std::uint32_t position = 0; position < pattern.slots.size(); ++position) {
    const std::uint32_t slot = pattern.slots[position];
    if (depths[slot] < depth) {
      bound |= position_bit(position);
    } else {
      const bool repeated = std::ranges::count(source.binds, slot, &Source::Argument::slot) > 0;
      (repeated ? source.repeats : source.binds).push_back({position, slot});
    }
  }
  return {source, bound & ~pattern.summed};
}

/// An atom with the driver's own arguments probably exists, so the others are better at ending a candidate early.
Few<std::uint32_t> order_checks(const Query& query, const Pattern& driver, const Few<std::uint32_t>& atoms) {
  const bool mostly_zero = query.linear == nullptr && driver.relation->nonzero() < driver.relation->size() / 2;
  auto checks = atoms;
  std::ranges::sort(checks, {}, [&](std::uint32_t atom) {
    const Pattern& pattern = query.atoms[atom];
    return std::tuple(!(mostly_zero && &pattern == &driver), pattern.optional, pattern.slots == driver.slots, atom);
  });
  return checks;
}

std::optional<std::uint32_t> screened_position(const Query& query, const Source& source) {
  const Pattern& check = query.atoms[source.checks[0]];
  const std::uint32_t slot = source.binds[0].slot;
  if (source.binds.size() > 1 || check.optional || check.slots == query.atoms[source.atom].slots) return {};
  if (std::ranges::count(check.slots, slot) > 1) return {};
  return std::ranges::find(check.slots, slot) - check.slots.begin();
}

/// Replaces the step's one source, which has only its checks, by real ones. Returns the most candidates of the loop.
std::uint32_t add_sources(const Query& query, std::uint32_t leader, const Depths& depths, std::uint32_t depth,
                          Step& step) {
  const Few<std::uint32_t> atoms = std::move(step.sources[0].checks);
  step.sources.clear();
  const auto add = [&](std::uint32_t atom) {
    auto [source, bound] = outline_source(query, atom, depths, depth);
    if (!step.sources.empty() && source.binds.size() < step.sources[0].binds.size()) return kAbsent;
    const Relation& relation = *query.atoms[atom].relation;
    if (bound != 0) source.index = &relation.index(bound);
    source.checks = order_checks(query, query.atoms[atom], atoms);
    source.screened = screened_position(query, source);
    step.sources.push_back(source);
    return bound != 0 ? source.index->largest() : relation.size();
  };
  std::uint32_t most = add(leader);
  if (depth == 1 || most <= kShortLoop) return most;
  for (const std::uint32_t atom : atoms) {
    if (atom != leader && !query.atoms[atom].optional) most = std::min(most, add(atom));
  }
  return most;
}

/// A substitution may be dropped early only once no later atom can change the verdict, or be a missing target.
void mark_drops(Plan& plan) {
  const Query& query = plan.query;
  bool target_ahead = false;
  bool missing_ahead = false;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    step->drop_satisfied = query.linear == nullptr && !plan.options.keep_never_violated && !missing_ahead;
    step->drop_constant = query.rule->weight && !target_ahead && !missing_ahead;
    for (const std::uint32_t atom : step->sources[0].checks) {
      const Pattern& pattern = query.atoms[atom];
      target_ahead |= pattern.targets > 0;
      missing_ahead |= pattern.optional && pattern.open && !plan.options.skip_missing_targets;
    }
  }
}

}  // namespace

Plan::Plan(const Database& database, const rules::Rule& rule, const PlanOptions& settings)
    : query(database, rule), options(settings) {
  const auto order = join_order(query);
  for (std::uint32_t atom = 0; atom < query.atoms.size(); ++atom) {
    if (query.atoms[atom].summed != 0) sums.emplace_back(query, atom);
  }
  const Depths depths = binding_depths(query, order);
  steps.resize(order.size() + 1);
  for (const Test& test : query.tests) steps[std::max(depths[test.left], depths[test.right])].tests.push_back(test);
  for (std::uint32_t atom = 0; atom < query.atoms.size(); ++atom) {
    std::uint32_t depth = 0;
    for (const std::uint32_t slot : query.atoms[atom].slots) depth = std::max(depth, depths[slot]);
    steps[depth].sources[0].checks.push_back(atom);
    most_terms += query.atoms[atom].index->largest();
  }
  for (std::uint32_t depth = 1; depth < steps.size(); ++depth) {
    most_substitutions *= std::max(1U, add_sources(query, order[depth - 1], depths, depth, steps[depth]));
  }
  mark_drops(*this);
}

}  // namespace deephinge::ground
