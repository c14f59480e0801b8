// Fixes the variables that pins and hard rows leave no choice for, and accounts for them after the solve.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "deephinge/solve/solve.hpp"

namespace deephinge::solve {

/// A hard row that fixed all its free variables.
struct Forcing {
  std::uint32_t row;
  /// +1 if d ≤ 0 needs the least d there is, −1 if d ≥ 0 needs the greatest, 0 if d = 0 was solved for one variable.
  int side;
};

/// Only rows without inputs fix variables, so this holds for all inputs, and their gradient does not depend on it.
struct Fixings {
  static constexpr std::uint32_t unfixed = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t pinned = unfixed - 1;

  std::vector<double> values;          ///< For each variable; 0 if it is free.
  std::vector<std::uint32_t> reasons;  ///< For each variable: the row that fixed it, `pinned` or `unfixed`.
  std::vector<Forcing> forcings;       ///< In the order in which they were found.

  bool is_free(std::size_t column) const { return column < reasons.size() && reasons[column] == unfixed; }
};

/// A row with its fixed variables put in.
struct Reach {
  double constant = 0;
  double least = 0;  ///< Of d, over all free variables and inputs in [0, 1].
  double greatest = 0;
  std::uint32_t free = 0;
  std::uint32_t inputs = 0;
  std::uint32_t last_free = 0;  ///< One of the free variables, if there are any.
};

inline Reach reach_of(const Program& program, const Fixings& fixings, std::uint32_t row) {
  // Not summed in a Reach, whose members the compiler would keep in memory.
  double constant = program.constants[row];
  double least = 0;
  double greatest = 0;
  std::uint32_t free = 0;
  std::uint32_t inputs = 0;
  std::uint32_t last_free = 0;
  for (std::uint32_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
    const auto column = static_cast<std::uint32_t>(program.columns[term]);
    const double coefficient = program.coefficients[term];
    if (column >= program.variables) {
      ++inputs;
    } else if (fixings.reasons[column] == Fixings::unfixed) {
      ++free;
      last_free = column;
    } else {
      constant += coefficient * fixings.values[column];
      continue;
    }
    const double rise = 0.5 * (coefficient + std::abs(coefficient));
    least += coefficient - rise;
    greatest += rise;
  }
  return {constant, least + constant, greatest + constant, free, inputs, last_free};
}

inline RowKind kind_of(const Program& program, std::uint32_t row) { return program.kinds[index(program.groups[row])]; }

/// A row that cannot hold is brought as near as it can be; the caller finds it violated.
Fixings propagate(const Program& program, std::span<const Pin> pins);

/// Adds the rows that fixed the variables of the rows in `conflict`, and sorts them all.
void add_reasons(const Program& program, const Fixings& fixings, std::vector<RowId>& conflict);

/// Given the multipliers of all other rows, sets those of the forcing rows so that the fixed variables are stationary.
void recover_multipliers(const Program& program, const Fixings& fixings, std::span<const double> tilt,
                         std::span<double> multipliers);

}  // namespace deephinge::solve
