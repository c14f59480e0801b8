// The independent parts of a program: finding them, and giving each a program of its own.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "deephinge/solve/program.hpp"

namespace deephinge::ground {

/// The part of a row or variable that is in none.
inline constexpr std::uint32_t kNoPart = std::numeric_limits<std::uint32_t>::max();

/// An assignment of a program's variables and rows to parts, numbered from 0 to count − 1.
struct Assignment {
  std::uint32_t count = 0;
  std::vector<std::uint32_t> of_variable;
  std::vector<std::uint32_t> of_row;  ///< A row's variables must be in the row's part.
};

/// The connected components: rows are joined by shared variables, never by inputs. They are numbered in the order of
/// their first variables. A variable in no row is a component; a row without variables is in kNoPart.
Assignment components(const solve::Program& program);

/// One part as a program with all the groups of the whole, and what its numbers were in the whole.
struct Part {
  solve::Program program;
  std::vector<AtomId> variables;  ///< Ascending.
  std::vector<AtomId> inputs;     ///< As columns of the whole, in the order of their first use.
  std::vector<RowId> rows;        ///< Ascending.
};

/// The wanted parts, which must be distinct, in the order asked for. Takes time linear in the program.
std::vector<Part> extract(const solve::Program& program, const Assignment& assignment,
                          std::span<const std::uint32_t> wanted);

}  // namespace deephinge::ground
