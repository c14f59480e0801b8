#include "deephinge/data/sort.hpp"

#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>

namespace deephinge::data {
namespace {

/// Replaces one argument's constants by numbers that have their order.
void rank_column(std::vector<std::uint32_t>& keys, const Table& table, std::size_t position, rules::ArgumentType type,
                 const Symbols& symbols) {
  const bool text = type == rules::ArgumentType::text;
  absl::flat_hash_map<Constant, std::uint32_t> ranks;
  bool has_symbols = false;
  for (std::size_t i = position; i < keys.size(); i += table.arity) has_symbols |= table.arguments[i] < Constant{0};
  const auto ranked = [&](Constant constant) { return has_symbols && (!text || constant < Constant{0}); };
  for (std::size_t i = position; i < keys.size(); i += table.arity) {
    if (ranked(table.arguments[i])) ranks.emplace(table.arguments[i], 0);
  }
  std::vector<Constant> order;
  order.reserve(ranks.size());
  for (const auto& entry : ranks) order.push_back(entry.first);
  tbb::parallel_sort(order, [&](Constant left, Constant right) { return symbols.before(left, right, type); });
  std::uint32_t next = 0x8000'0000;
  for (const auto constant : order) ranks[constant] = next++;
  for (std::size_t i = position; i < keys.size(); i += table.arity) {
    keys[i] = ranked(table.arguments[i]) ? ranks[table.arguments[i]] : static_cast<std::uint32_t>(table.arguments[i]);
  }
}

}  // namespace

bool precedes(Constant left, Constant right, rules::ArgumentType type, const Symbols& symbols) {
  const bool by_bytes = left < Constant{0} && right < Constant{0};
  if (type != rules::ArgumentType::text || by_bytes) return symbols.before(left, right, type);
  return static_cast<std::uint32_t>(left) < static_cast<std::uint32_t>(right);
}

bool share_an_atom(const Table& one, const Table& other, std::span<const rules::ArgumentType> types,
                   const Symbols& symbols) {
  for (std::size_t i = 0, j = 0; i < one.size() && j < other.size();) {
    const auto row = one[i];
    const auto [left, right] = std::mismatch(row.begin(), row.end(), other[j].begin());
    if (left == row.end()) return true;
    ++(precedes(*left, *right, types[left - row.begin()], symbols) ? i : j);
  }
  return false;
}

Table sorted(const Table& table, std::span<const rules::ArgumentType> types, const Symbols& symbols) {
  std::vector<std::uint32_t> keys(table.arguments.size());
  for (std::size_t position = 0; position < table.arity; ++position) {
    rank_column(keys, table, position, types[position], symbols);
  }
  const auto key = [&](std::size_t row) { return std::span(keys).subspan(row * table.arity, table.arity); };
  std::vector<std::uint32_t> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  tbb::parallel_sort(
      order, [&](auto left, auto right) { return std::ranges::lexicographical_compare(key(left), key(right)); });

  Table result{.arity = table.arity};
  result.arguments.reserve(table.arguments.size());
  result.values.reserve(table.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || !std::ranges::equal(key(order[i - 1]), key(order[i]))) {
      result.add(table[order[i]], table.values[order[i]]);
    }
  }
  return result;
}

}  // namespace deephinge::data
