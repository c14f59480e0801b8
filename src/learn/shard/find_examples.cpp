#include "deephinge/learn/find_examples.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "domains.hpp"
#include "whole_split.hpp"

namespace deephinge::learn {
namespace {

using data::Partition;

/// The example of each row of a table.
using RowOwners = std::vector<std::uint32_t>;

/// The example that each constant belongs to, in the domains where none belongs to two.
class ConstantOwners {
 public:
  explicit ConstantOwners(const Domains& domains)
      : domains_(domains), owners_(domains.size()), mixed_(domains.size()) {}

  void claim(PredicateId predicate, const data::Table& table, const RowOwners& rows) {
    for (std::size_t position = 0; position < table.arity; ++position) {
      const std::size_t domain = domains_.of(predicate, position);
      for (std::size_t row = 0; row < table.size() && !mixed_[domain]; ++row) {
        mixed_[domain] = owners_[domain].try_emplace(table[row][position], rows[row]).first->second != rows[row];
      }
      if (mixed_[domain]) owners_[domain] = {};
    }
  }

  /// Whether some argument of the predicate tells the example.
  bool tells(PredicateId predicate, std::size_t arity) const {
    for (std::size_t position = 0; position < arity; ++position) {
      if (!owners_[domains_.of(predicate, position)].empty()) return true;
    }
    return false;
  }

  /// A row about things that no example has goes to the first.
  std::uint32_t of(PredicateId predicate, std::span<const data::Constant> row) const {
    for (std::size_t position = 0; position < row.size(); ++position) {
      const auto& owners = owners_[domains_.of(predicate, position)];
      if (const auto found = owners.find(row[position]); found != owners.end()) return found->second;
    }
    return 0;
  }

 private:
  const Domains& domains_;
  std::vector<absl::flat_hash_map<data::Constant, std::uint32_t>> owners_;
  std::vector<bool> mixed_;
};

class ExampleFinder {
 public:
  ExampleFinder(const WholeSplit& whole, const Grouping& grouping, std::span<const rules::Rule> rules)
      : whole_(whole),
        facts_(whole.facts),
        grouping_(grouping),
        schema_(whole.database.schema()),
        domains_(schema_, rules, whole.database.symbols(), data::Facts(schema_)),
        constants_(domains_),
        rows_(facts_.tables().size()) {}

  FoundExamples run() {
    if (grouping_.parts.count > 0) {
      place_unknowns();
      while (place_more_observations()) {
      }
      place_truth();
    }
    FoundExamples found{data::Facts(schema_), data::Examples(schema_), grouping_.costs};
    for (std::size_t slot = 0; slot < rows_.size(); ++slot) {
      const auto predicate = data::Facts::predicate_of(slot);
      if (schema_[predicate].deep() && data::Facts::partition_of(slot) == Partition::targets) {
        found.examples.offsets[slot].resize(grouping_.parts.count + 1);
        continue;
      }
      if (rows_[slot].empty()) found.shared.tables()[slot] = facts_.tables()[slot];
      sort_by_example(slot, found.examples);
    }
    return found;
  }

 private:
  RowOwners& rows(PredicateId id, Partition partition) { return rows_[data::Facts::slot(id, partition)]; }

  void place_unknowns() {
    auto next_variable = grouping_.parts.of_variable.begin();
    auto next_entity = grouping_.homes.begin();
    for (const auto id : schema_.ids()) {
      const auto partition = schema_[id].deep() ? Partition::entities : Partition::targets;
      const auto& table = facts_.at(id, partition);
      auto& next = schema_[id].deep() ? next_entity : next_variable;
      rows(id, partition).assign(next, next + std::ssize(table));
      next += std::ssize(table);
      constants_.claim(id, table, rows(id, partition));
    }
  }

  /// One predicate's observations can tell the examples of another's, as Photo(Item, Image) does for Bright(Image).
  bool place_more_observations() {
    bool placed = false;
    for (const auto id : schema_.ids()) {
      const auto& table = facts_.at(id, Partition::observations);
      auto& owners = rows(id, Partition::observations);
      if (owners.size() == table.size() || !constants_.tells(id, table.arity)) continue;
      for (std::size_t row = 0; row < table.size(); ++row) owners.push_back(constants_.of(id, table[row]));
      constants_.claim(id, table, owners);
      placed = true;
    }
    return placed;
  }

  void place_truth() {
    const std::size_t variables = whole_.database.variables();
    for (const auto id : schema_.ids()) {
      const auto& table = facts_.at(id, Partition::truth);
      for (std::size_t row = 0; row < table.size(); ++row) {
        const auto column = whole_.database.find(id, table[row]).value_or(ground::Entry()).column;
        rows(id, Partition::truth)
            .push_back(!column ? constants_.of(id, table[row])
                       : index(*column) < variables
                           ? grouping_.parts.of_variable[index(*column)]
                           : grouping_.homes[whole_.declared.entity_of_input[index(*column) - variables]]);
      }
    }
  }

  void sort_by_example(std::size_t slot, data::Examples& examples) const {
    const auto& owners = rows_[slot];
    std::vector<std::uint32_t> order(owners.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return owners[row]; });
    for (const auto row : order) examples.facts.tables()[slot].append(facts_.tables()[slot], row, row + 1);
    auto& offsets = examples.offsets[slot];
    offsets.resize(grouping_.parts.count + 1);
    for (const auto owner : owners) ++offsets[owner + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  const WholeSplit& whole_;
  const data::Facts& facts_;
  const Grouping& grouping_;
  const rules::Schema& schema_;
  Domains domains_;
  ConstantOwners constants_;
  std::vector<RowOwners> rows_;  ///< For each table; empty for one that stays shared.
};

}  // namespace

FoundExamples find_examples(data::Source& source, data::Split split, const rules::Schema& schema,
                            std::span<const rules::Rule> rules, const ground::Options& options, const Warn& warn) {
  auto whole = read_whole_split(source, split, schema, Keep::everything);
  const auto grounding = ground::ground(whole.database, rules, options);
  std::ranges::for_each(grounding.warnings, warn);
  const auto grouping = group_examples(grounding.program, whole.declared, rules, Bundling::none);
  return ExampleFinder(whole, grouping, rules).run();
}

}  // namespace deephinge::learn
