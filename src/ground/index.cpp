#include "index.hpp"

#include <algorithm>
#include <bit>

namespace deephinge::ground {

Index::Index(const data::Table& table, std::span<const Extent> extents, Positions positions)
    : table_(&table), positions_(positions) {
  std::uint64_t factor = 1;
  for (std::uint32_t position = 0; position < table.arity; ++position) {
    factor *= kHashMultiplier;
    if (positions & position_bit(position)) {
      axes_.push_back({position, extents[position].low, extents[position].span, factor});
    }
  }
  allocate_cells();
  if (positions != all_positions(table.arity)) {
    group_rows();
    return;
  }
  for (std::uint32_t row = 0; row < table.size(); ++row) insert(row);
}

void Index::allocate_cells() {
  const std::size_t size = table_->size();
  double grid = 1;
  for (const Axis& axis : axes_) grid *= axis.span + 1.0;
  if (grid <= std::min(6.0 * static_cast<double>(size) + 256, 0x1p31)) {
    cells_.assign(static_cast<std::size_t>(grid) + 1, kAbsent);
    return;
  }
  // A miss is quickest when its first cell is empty, and small tables can afford to be emptier.
  const std::size_t cells = std::bit_ceil(std::max(size + size / 2, std::min<std::size_t>(4 * size, 1 << 15)));
  marks_.resize((cells << kMarkBits) / 64);
  cells_.assign(cells, kAbsent);
  shift_ = 64 - std::countr_zero(cells);
  row_mask_ = static_cast<std::uint32_t>(std::bit_ceil(size + 1) - 1);
}

std::size_t Index::insert(std::uint32_t row) {
  const auto key = [arguments = (*table_)[row]](std::size_t position) { return arguments[position]; };
  const std::uint64_t bits = dense() ? 0 : hash(key);
  const std::size_t cell = dense() ? grid_cell(key) : hash_cell(key, bits);
  if (cells_[cell] == kAbsent) {
    cells_[cell] = tag(bits) | row;
    if (!dense()) {
      const std::uint64_t mark = bits >> (shift_ - kMarkBits);
      marks_[mark / 64] |= std::uint64_t{1} << (mark % 64);
    }
    ++keys_;
  } else if (!repeat_) {
    repeat_ = {first(key), row};
  }
  return cell;
}

/// A counting sort of the rows by cell.
void Index::group_rows() {
  const std::size_t size = table_->size();
  std::vector<std::uint32_t> cell_of(size);
  starts_.assign(cells_.size() + 1, 0);
  for (std::uint32_t row = 0; row < size; ++row) {
    cell_of[row] = insert(row);
    ++starts_[cell_of[row]];
  }
  std::uint32_t end = 0;
  for (std::uint32_t& count : starts_) {
    largest_ = std::max(largest_, count);
    end += count;
    count = end;
  }
  rows_.resize(size);
  for (std::size_t row = size; row-- > 0;) rows_[--starts_[cell_of[row]]] = row;
}

}  // namespace deephinge::ground
