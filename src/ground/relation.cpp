#include "relation.hpp"

#include <algorithm>
#include <bit>

namespace deephinge::ground {
namespace {

/// Marks the constants in a bitmap: exact if they fit, and otherwise hashed and a few percent short.
std::uint32_t count_distinct(const data::Table& table, std::size_t position, const Extent& extent) {
  const std::size_t bits = std::bit_ceil(std::max<std::size_t>(8 * table.size(), 256));
  const int shift = 64 - std::countr_zero(bits);
  Few<std::uint64_t> seen(std::min<std::size_t>(bits - 1, extent.span) / 64 + 1);
  std::uint32_t distinct = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::uint64_t offset = static_cast<std::uint32_t>(table[row][position]) - extent.low;
    const std::uint64_t bit = extent.span < bits ? offset : (offset * kHashMultiplier) >> shift;
    const std::uint64_t mask = std::uint64_t{1} << (bit % 64);
    if (seen[bit / 64] & mask) continue;
    seen[bit / 64] |= mask;
    ++distinct;
  }
  return distinct;
}

Few<Extent> measure_extents(const data::Table& table) {
  Few<Extent> extents(table.arity);
  if (table.empty()) return extents;
  for (std::size_t position = 0; position < table.arity; ++position) {
    Constant low = table[0][position];
    Constant high = low;
    for (std::size_t row = 1; row < table.size(); ++row) {
      low = std::min(low, table[row][position]);
      high = std::max(high, table[row][position]);
    }
    Extent& extent = extents[position];
    extent.low = static_cast<std::uint32_t>(low);
    extent.span = static_cast<std::uint32_t>(high) - extent.low;
    extent.distinct = count_distinct(table, position, extent);
  }
  return extents;
}

}  // namespace

Relation::Relation(data::Table table, std::uint32_t targets, std::uint32_t unknowns)
    : table_(std::move(table)),
      targets_(targets),
      unknowns_(unknowns),
      nonzero_(table_.size() - std::count(table_.values.begin() + unknowns, table_.values.end(), 0.0)),
      extents_(measure_extents(table_)),
      primary_(table_, extents_, all_positions(table_.arity)) {}

const Index* Relation::built(Positions positions) const {
  for (const Node* node = newest_.load(std::memory_order_acquire); node != nullptr; node = node->older.get()) {
    if (node->index.positions() == positions) return &node->index;
  }
  return nullptr;
}

const Index& Relation::index(Positions positions) const {
  if (positions == primary_.positions()) return primary_;
  if (const Index* known = built(positions)) return *known;
  const std::lock_guard lock(building_);
  if (const Index* known = built(positions)) return *known;
  auto node = std::make_unique<Node>(Node{.index = Index(table_, extents_, positions)});
  node->older = std::move(owned_);
  owned_ = std::move(node);
  newest_.store(owned_.get(), std::memory_order_release);
  return owned_->index;
}

}  // namespace deephinge::ground
