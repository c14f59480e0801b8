// A program as the solver works on it: without fixed variables and idle rows, sorted by component, and packed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "parallel.hpp"
#include "presolve.hpp"

namespace deephinge::solve {

/// Variables that rows tie together. All ranges count packed variables and rows.
struct Component {
  Range variables;
  Range folded;  ///< Rows that are a plain square or line in one variable; they become part of its own cost.
  Range soft;    ///< The other weighted rows.
  Range hard;
  Range tiles;   ///< These cover `soft`, then `hard`.
  Range rounds;  ///< Empty unless the component is large enough for threads.

  std::uint32_t swept_rows() const { return soft.size() + hard.size(); }
};

struct PackedRow {
  std::uint32_t start;  ///< Of its terms, which end where the next row's start.
  std::uint32_t group;
};

struct InputTerm {
  std::uint32_t row;
  std::uint32_t input;
  double coefficient;
};

/// The packed rows are all components' folded rows, then their soft rows, then their hard rows. Component 0 is the
/// loose ends: the variables that have only folded rows, and the rows that have inputs but no free variable.
struct Layout {
  const Program* program = nullptr;
  Fixings fixings;

  // The rows with neither inputs nor free variables.
  std::vector<double> settled_potentials;
  double settled_violation = 0;
  RowId most_violated{};

  std::vector<std::uint32_t> variable_origins;  ///< The program's index of each packed variable.
  Buffer<std::uint32_t> row_origins;
  Buffer<PackedRow> rows;  ///< With one more, to end the last.
  Buffer<double> constants;
  Buffer<std::uint32_t> columns;
  Buffer<double> coefficients;
  Buffer<InputTerm> input_terms;

  std::vector<Component> components;
  std::vector<Range> tiles;   ///< Runs of rows, each swept by one thread.
  std::vector<Range> rounds;  ///< Runs of tiles that share no variable.

  Range terms(std::uint32_t row) const { return {rows[row].start, rows[row + 1].start}; }
  Range weighted_rows() const { return {0, components.front().hard.begin}; }
};

/// Calls visit for each of a row's terms. Most rows have one to three, for which this needs no loop.
template <class Visit>
[[gnu::always_inline]] inline void for_terms(Range terms, const Visit& visit) {
  if (terms.size() >= 1 && terms.size() <= 3) [[likely]] {
    visit(terms.begin);
    if (terms.size() == 1) return;
    visit(terms.begin + 1);
    if (terms.size() == 3) visit(terms.begin + 2);
    return;
  }
  for (std::uint32_t k = terms.begin; k < terms.end; ++k) visit(k);
}

/// Gives each component its tiles and rounds, and sorts `row_origins` to match. `places` has the packed index of each
/// free variable of the program.
void schedule(Layout& layout, std::span<const std::uint32_t> places);

}  // namespace deephinge::solve
