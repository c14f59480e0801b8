// A convex program over variables in [0, 1], as sparse rows d = a·y + b·g + c.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "deephinge/base/ids.hpp"

namespace deephinge::solve {

/// What a row costs, with w the weight of its group.
enum class RowKind : std::uint8_t {
  hinge,          ///< w · max(0, d)
  squared_hinge,  ///< w · max(0, d)²
  absolute,       ///< w · |d|
  square,         ///< w · d²
  linear,         ///< w · d: the only kind whose weight may be negative
  inequality,     ///< d ≤ 0
  equality,       ///< d = 0
};

constexpr bool is_hard(RowKind kind) { return kind == RowKind::inequality || kind == RowKind::equality; }

/// Columns below `variables` are the unknowns y. The next `inputs` columns are the values g, given anew to each solve.
/// A row names a column at most once, never with coefficient 0, and may have no variable, or no column at all.
struct Program {
  std::uint32_t variables = 0;
  std::uint32_t inputs = 0;
  std::vector<RowKind> kinds;  ///< One for each group. A group is the rows that share a weight.

  std::vector<RuleId> groups;            ///< One for each row.
  std::vector<double> constants;         ///< One for each row.
  std::vector<std::uint32_t> starts{0};  ///< Row r has the terms from starts[r] to starts[r + 1].
  std::vector<AtomId> columns;
  std::vector<double> coefficients;

  std::size_t rows() const { return groups.size(); }
  std::span<const AtomId> columns_of(std::size_t row) const {
    return std::span(columns).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  std::span<const double> coefficients_of(std::size_t row) const {
    return std::span(coefficients).subspan(starts[row], starts[row + 1] - starts[row]);
  }

  void add_term(AtomId column, double coefficient) {
    columns.push_back(column);
    coefficients.push_back(coefficient);
  }
  /// Makes a row of the terms added since the last one.
  void end_row(RuleId group, double constant) {
    groups.push_back(group);
    constants.push_back(constant);
    starts.push_back(static_cast<std::uint32_t>(columns.size()));
  }
};

}  // namespace deephinge::solve
