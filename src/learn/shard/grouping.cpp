#include "grouping.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "deephinge/base/disjoint_sets.hpp"

namespace deephinge::learn {
namespace {

using ground::kNoPart;

constexpr float kBundleCost = 4096;

void renumber(std::vector<std::uint32_t>& parts, std::span<const std::uint32_t> numbers) {
  for (auto& part : parts) part = part == kNoPart ? kNoPart : numbers[part];
}

/// Names the first rule with a row in this component whose variables are not all of one example.
[[noreturn]] void refuse_join(const solve::Program& program, const ground::Assignment& components,
                              std::uint32_t component, const Declared& declared, std::span<const rules::Rule> rules) {
  const auto mixed = [&](std::size_t row) {
    std::optional<std::uint32_t> owner;
    return components.of_row[row] == component && std::ranges::any_of(program.columns_of(row), [&](AtomId column) {
             if (index(column) >= program.variables) return false;
             const auto other = declared.of_variable[index(column)];
             return std::exchange(owner, other).value_or(other) != other;
           });
  };
  std::size_t row = 0;
  while (!mixed(row)) ++row;
  const auto& rule = rules[index(program.groups[row])];
  throw InputError(rule.where,
                   "'{}' joins the targets of different examples of the dataset; change the rule, or put "
                   "those examples in one",
                   rule.text);
}

/// Declared examples keep their numbers, and any other component becomes an example after them.
void adopt_declared(const solve::Program& program, const Declared& declared, std::span<const rules::Rule> rules,
                    ground::Assignment& parts) {
  std::vector<std::uint32_t> numbers(parts.count, kNoPart);
  for (std::size_t variable = 0; variable < declared.of_variable.size(); ++variable) {
    const auto owner = declared.of_variable[variable];
    auto& number = numbers[parts.of_variable[variable]];
    if (owner == kNoPart) continue;
    if (number != kNoPart && number != owner) refuse_join(program, parts, parts.of_variable[variable], declared, rules);
    number = owner;
  }
  parts.count = declared.examples;
  for (auto& number : numbers) number = number == kNoPart ? parts.count++ : number;
  renumber(parts.of_variable, numbers);
  renumber(parts.of_row, numbers);
}

/// An entity goes to the first example that uses it. The others form examples by the rows among them alone.
/// Returns, for each part, whether it uses an entity.
std::vector<bool> place_entities(const solve::Program& program, const Declared& declared, Grouping& grouping) {
  auto& [parts, homes, counts, costs] = grouping;
  homes = declared.of_entity;
  std::vector<bool> deep(parts.count);
  if (homes.empty()) {
    // Without deep atoms, a row in no part is a constant: its targets have cancelled.
    std::ranges::replace(parts.of_row, kNoPart, 0);
    return deep;
  }
  const auto entity_of = [&](AtomId column) { return declared.entity_of_input[index(column) - program.variables]; };
  std::vector<std::size_t> deep_rows;
  for (std::size_t row = 0; row < program.rows(); ++row) {
    const auto part = parts.of_row[row];
    if (part == kNoPart) deep_rows.push_back(row);
    for (const auto column : program.columns_of(row)) {
      if (part == kNoPart || index(column) < program.variables) continue;
      deep[part] = true;
      if (homes[entity_of(column)] == kNoPart) homes[entity_of(column)] = part;
    }
  }
  const auto all_at = [&](std::size_t row, std::uint32_t home) {
    return std::ranges::all_of(program.columns_of(row),
                               [&](AtomId column) { return homes[entity_of(column)] == home; });
  };
  DisjointSets sets(homes.size());
  for (const auto row : deep_rows) {
    if (!all_at(row, kNoPart)) continue;
    for (const auto column : program.columns_of(row)) {
      sets.join(entity_of(column), entity_of(program.columns_of(row)[0]));
    }
  }
  for (std::size_t entity = 0; entity < homes.size(); ++entity) {
    if (homes[entity] == kNoPart) {
      homes[entity] = sets.find(entity) == entity ? parts.count++ : homes[sets.find(entity)];
    }
  }
  for (const auto row : deep_rows) {
    const auto home = program.columns_of(row).empty() ? 0 : homes[entity_of(program.columns_of(row)[0])];
    if (all_at(row, home)) parts.of_row[row] = home;
  }
  deep.resize(parts.count);
  for (const auto home : homes) deep[home] = true;
  return deep;
}

/// If one part is most of the work, the others join it, so that the program need not be copied.
void bundle(const std::vector<bool>& alone, Grouping& grouping) {
  const double total = std::accumulate(grouping.costs.begin(), grouping.costs.end(), 0.0);
  const bool dominated = 2 * std::ranges::max(grouping.costs) >= total;
  std::vector<std::uint32_t> numbers;
  std::vector<std::uint32_t> counts;
  std::vector<float> costs;
  std::optional<std::uint32_t> open;
  for (std::size_t part = 0; part < alone.size(); ++part) {
    const bool joins = !alone[part] && open && (dominated || costs[*open] < kBundleCost);
    numbers.push_back(joins ? *open : costs.size());
    costs.resize(costs.size() + (joins ? 0 : 1));
    counts.resize(costs.size());
    costs[numbers.back()] += grouping.costs[part];
    ++counts[numbers.back()];
    if (!alone[part]) open = numbers.back();
  }
  renumber(grouping.parts.of_variable, numbers);
  renumber(grouping.parts.of_row, numbers);
  renumber(grouping.homes, numbers);
  grouping.parts.count = costs.size();
  grouping.counts = std::move(counts);
  grouping.costs = std::move(costs);
}

}  // namespace

Grouping group_examples(const solve::Program& program, const Declared& declared, std::span<const rules::Rule> rules,
                        Bundling bundling) {
  Grouping grouping{.parts = ground::components(program)};
  auto& parts = grouping.parts;
  if (declared.examples > 0) adopt_declared(program, declared, rules, parts);
  auto alone = place_entities(program, declared, grouping);

  std::vector<std::size_t> sizes(parts.count);
  for (const auto part : parts.of_variable) ++sizes[part];
  for (std::size_t row = 0; row < program.rows(); ++row) {
    const auto part = parts.of_row[row];
    if (part == kNoPart) continue;
    ++sizes[part];
    if (bundling == Bundling::feasible && solve::is_hard(program.kinds[index(program.groups[row])])) alone[part] = true;
  }
  grouping.costs.assign(sizes.begin(), sizes.end());
  grouping.counts.assign(parts.count, 1);
  if (bundling != Bundling::none && parts.count > 1) bundle(alone, grouping);
  return grouping;
}

}  // namespace deephinge::learn
