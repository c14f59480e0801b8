// The order in which atoms are written.
#pragma once

#include "deephinge/data/facts.hpp"

namespace deephinge::data {

/// The rows in the order of their arguments, with one of each atom. Plain whole numbers go by value and before all
/// other constants, which go by their bytes, or by value if the argument's type is numeric.
Table sorted(const Table& table, std::span<const rules::ArgumentType> types, const Symbols& symbols);

/// That order, for the constants of one argument.
bool precedes(Constant left, Constant right, rules::ArgumentType type, const Symbols& symbols);

/// Whether two sorted tables have an atom in common.
bool share_an_atom(const Table& one, const Table& other, std::span<const rules::ArgumentType> types,
                   const Symbols& symbols);

}  // namespace deephinge::data
