// Finds a table's rows by the constants in some of its argument positions.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "deephinge/data/facts.hpp"

namespace deephinge::ground {

using data::Constant;

/// A list that is nearly always short, so that a tiny grounding allocates little.
template <class T>
using Few = absl::InlinedVector<T, 4>;

/// A set of argument positions, one bit each.
using Positions = std::uint64_t;
static_assert(rules::kMaxArity < std::numeric_limits<Positions>::digits);
constexpr Positions position_bit(std::size_t position) { return Positions{1} << position; }
constexpr Positions all_positions(std::size_t arity) { return position_bit(arity) - 1; }

inline constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();
inline constexpr std::uint64_t kHashMultiplier = 0x9E3779B97F4A7C15;  ///< 2^64 over the golden ratio.

/// The constants in one argument position. Offsets wrap, so negative constants need no care.
struct Extent {
  std::uint32_t low = 0;
  std::uint32_t span = 0;      ///< The highest constant less the lowest.
  std::uint32_t distinct = 1;  ///< An estimate, at least 1.
};

/// Rules out most constants that a hashed index lacks at one position of an otherwise fixed key, in a few instructions.
struct Screen {
  const std::uint64_t* marks = nullptr;  ///< A bit for each hash that occurs. Null if there is no screen.
  std::uint64_t base = 0;
  std::uint64_t factor = 0;
  int shift = 0;

  static std::uint64_t scramble(std::uint64_t sum) { return (sum ^ (sum >> 32)) * kHashMultiplier; }
  bool admits(Constant constant) const {
    const std::uint64_t mark = scramble(base + factor * static_cast<std::uint32_t>(constant)) >> shift;
    return ((marks[mark / 64] >> (mark % 64)) & 1) != 0;
  }
};

/// Each key has a cell: its place in a grid where the constants are dense, and otherwise in a hash table.
/// A key is given as a function from an argument position to its constant.
class Index {
 public:
  /// The table must outlive the index.
  Index(const data::Table& table, std::span<const Extent> extents, Positions positions);

  Positions positions() const { return positions_; }
  std::uint32_t keys() const { return keys_; }
  /// The most rows that share a key.
  std::uint32_t largest() const { return largest_; }
  /// The first row that repeats a key, after the row that it repeats.
  const std::optional<std::pair<std::uint32_t, std::uint32_t>>& repeat() const { return repeat_; }

  /// The first row with this key, or kAbsent.
  template <class Key>
  std::uint32_t first(const Key& key) const {
    if (dense()) return cells_[grid_cell(key)];
    const std::uint32_t content = cells_[hash_cell(key, hash(key))];
    return content == kAbsent ? kAbsent : content & row_mask_;
  }

  /// All rows with this key, ascending. Not for an index over every position, which has only first().
  template <class Key>
  std::span<const std::uint32_t> rows(const Key& key) const {
    const std::size_t cell = dense() ? grid_cell(key) : hash_cell(key, hash(key));
    return {rows_.data() + starts_[cell], rows_.data() + starts_[cell + 1]};
  }

  /// For keys that differ from this one only at `position`. A grid needs no screen, and gives none.
  template <class Key>
  Screen screen(const Key& key, std::uint32_t position) const {
    if (dense()) return {};
    Screen result{.marks = marks_.data(), .shift = shift_ - kMarkBits};
    for (const Axis& axis : axes_) {
      if (axis.position == position) {
        result.factor = axis.factor;
      } else {
        result.base += axis.factor * static_cast<std::uint32_t>(key(axis.position));
      }
    }
    return result;
  }

 private:
  static constexpr int kMarkBits = 3;  ///< `marks_` has eight bits for each cell.

  struct Axis {
    std::uint32_t position;
    std::uint32_t low;
    std::uint32_t span;
    std::uint64_t factor;  ///< In the hash.
  };

  bool dense() const { return row_mask_ == 0; }

  /// The last cell is always empty: it stands for every key outside the grid.
  template <class Key>
  std::size_t grid_cell(const Key& key) const {
    std::size_t cell = 0;
    for (const Axis& axis : axes_) {
      const std::uint32_t offset = static_cast<std::uint32_t>(key(axis.position)) - axis.low;
      if (offset > axis.span) return cells_.size() - 1;
      cell = cell * (axis.span + 1) + offset;
    }
    return cell;
  }

  template <class Key>
  std::uint64_t hash(const Key& key) const {
    std::uint64_t sum = 0;
    for (const Axis& axis : axes_) sum += axis.factor * static_cast<std::uint32_t>(key(axis.position));
    return Screen::scramble(sum);
  }

  /// The cell that holds the key, or the empty one where it would go.
  template <class Key>
  std::size_t hash_cell(const Key& key, std::uint64_t bits) const {
    for (std::size_t cell = bits >> shift_;; cell = (cell + 1) & (cells_.size() - 1)) {
      const std::uint32_t content = cells_[cell];
      if (content == kAbsent || ((content & ~row_mask_) == tag(bits) && has(content & row_mask_, key))) return cell;
    }
  }

  /// Bits of the hash that share a cell with its row number, and spare most misses a look at the table.
  std::uint32_t tag(std::uint64_t bits) const { return static_cast<std::uint32_t>(bits >> 8) & ~row_mask_; }

  template <class Key>
  bool has(std::uint32_t row, const Key& key) const {
    const auto arguments = (*table_)[row];
    for (const Axis& axis : axes_) {
      if (arguments[axis.position] != key(axis.position)) return false;
    }
    return true;
  }

  void allocate_cells();
  std::size_t insert(std::uint32_t row);
  void group_rows();

  const data::Table* table_;
  Positions positions_;
  Few<Axis> axes_;
  std::uint32_t row_mask_ = 0;  ///< The bits of a hash cell that hold its row; 0 for a grid.
  int shift_ = 0;
  std::vector<std::uint32_t> cells_;   ///< Each key's first row, or kAbsent.
  std::vector<std::uint64_t> marks_;   ///< For screens.
  std::vector<std::uint32_t> starts_;  ///< For each cell, where its rows begin.
  std::vector<std::uint32_t> rows_;
  std::uint32_t keys_ = 0;
  std::uint32_t largest_ = 1;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> repeat_;
};

}  // namespace deephinge::ground
