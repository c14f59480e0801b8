#include "summation.hpp"

#include <algorithm>

namespace deephinge::ground {
namespace {

/// A sum that never has more atoms than this tests each of them against its filters.
constexpr std::uint32_t kShortSum = 32;

}  // namespace

Summation::Summation(Query& query, std::uint32_t atom) : atom_(atom) {
  const Pattern& pattern = query.atoms[atom];
  for (std::uint32_t position = 0; position < pattern.slots.size(); ++position) {
    if (!(pattern.summed & position_bit(position))) continue;
    const std::uint32_t slot = pattern.slots[position];
    variables_.push_back({position, slot, Filter(query, slot)});
    filtered_ |= !variables_.back().filter.empty();
    counted_ |= query.linear->counts(slot);
  }
  // Where filters can empty a rule, absent atoms decide whether there is a ground rule at all.
  const bool decisive =
      filtered_ && std::ranges::all_of(query.atoms, [](const Pattern& other) { return other.summed != 0; });
  counts_absent_ = (counted_ || decisive) && !pattern.open;
  if (counts_absent_) find_candidates(query);
  const bool long_sum = pattern.index->largest() > kShortSum;
  for (Variable& variable : variables_) {
    if (variable.filter.empty()) continue;
    if (long_sum || counts_absent_) variable.filter.prepare_suggestions();
    if (!long_sum) continue;
    variable.narrowed = &pattern.relation->index(pattern.index->positions() | position_bit(variable.position));
  }
}

/// Candidates respect the constants written in the atom, and ignore its plain variables.
void Summation::find_candidates(const Query& query) {
  const Pattern& pattern = query.atoms[atom_];
  Positions constants = 0;
  for (std::size_t position = 0; position < pattern.slots.size(); ++position) {
    if (query.is_constant(pattern.slots[position])) constants |= position_bit(position);
  }
  const auto rows = pattern.relation->index(constants).rows(pattern.key(query.values));
  for (Variable& variable : variables_) {
    for (const auto row : rows) variable.candidates.push_back(pattern.relation->table()[row][variable.position]);
    sort_distinct(variable.candidates);
    variable.candidates.shrink_to_fit();
  }
}

/// Replaces the rows by those that a filter suggests, if that is the shorter way.
bool Summation::follow_filter(const Pattern& pattern, Values& values, Expansion& expansion) const {
  for (const Variable& variable : variables_) {
    if (variable.narrowed == nullptr) continue;
    if (!variable.filter.suggest(values, expansion.rows.size(), expansion.suggested)) continue;
    expansion.kept.clear();
    for (const Constant constant : expansion.suggested) {
      values[variable.slot] = constant;
      if (variables_.size() > 1) {
        const auto rows = variable.narrowed->rows(pattern.key(values));
        expansion.kept.insert(expansion.kept.end(), rows.begin(), rows.end());
      } else if (const std::uint32_t row = variable.narrowed->first(pattern.key(values)); row != kAbsent) {
        expansion.kept.push_back(row);
      }
    }
    return true;
  }
  return false;
}

/// A filter sees one summed variable, so the size of the filtered cross product is a product of counts.
double Summation::count_candidates(const Query& query, Values& values, std::vector<Constant>& suggested) const {
  double product = 1;
  for (const Variable& variable : variables_) {
    std::size_t count = variable.candidates.size();
    if (!variable.filter.empty()) {
      const bool guided = variable.filter.suggest(values, count, suggested);
      count = std::ranges::count_if(guided ? suggested : variable.candidates, [&](Constant constant) {
        values[variable.slot] = constant;
        return variable.filter.passes(query, values) &&
               (!guided || std::ranges::binary_search(variable.candidates, constant));
      });
    }
    product *= static_cast<double>(count);
  }
  return product;
}

void Summation::expand(const Query& query, Values& values, Expansion& expansion,
                       std::span<double> cardinalities) const {
  const Pattern& pattern = query.atoms[atom_];
  expansion.rows = pattern.index->rows(pattern.key(values));
  if (filtered_) {
    if (!follow_filter(pattern, values, expansion)) expansion.kept.assign(expansion.rows.begin(), expansion.rows.end());
    std::erase_if(expansion.kept, [&](std::uint32_t row) {
      for (const Variable& variable : variables_) {
        values[variable.slot] = pattern.relation->table()[row][variable.position];
        if (!variable.filter.passes(query, values)) return true;
      }
      return false;
    });
    expansion.rows = expansion.kept;
  }
  expansion.count = counts_absent_ ? count_candidates(query, values, expansion.suggested)
                                   : static_cast<double>(expansion.rows.size());
  for (const Variable& variable : variables_) cardinalities[variable.slot] = expansion.count;
}

}  // namespace deephinge::ground
