// Brings tables that are spread over the ranks to the root, in sorted order, a piece at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "deephinge/data/facts.hpp"
#include "deephinge/mpi/group.hpp"

namespace deephinge::learn {

inline constexpr std::size_t kOnePiece = SIZE_MAX;

/// Collective. `own` has this rank's rows of some tables of one predicate. On the root, `take` gets one piece of each
/// table after another, sorted and without repeats. A piece has about `rows` rows, and all the atoms of each first
/// argument that it has.
void for_each_sorted_piece(std::vector<data::Table> own, const rules::Predicate& predicate,
                           const data::Symbols& symbols, std::size_t rows, mpi::Group& group,
                           const std::function<void(std::span<data::Table>)>& take);

}  // namespace deephinge::learn
