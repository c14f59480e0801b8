// Sweeps over rows where they lie in the layout. Each returns Σ step · d, which is about twice the gain in the dual.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// Steps each of the rows in turn.
double sweep_rows(State& state, std::span<const std::uint32_t> rows);

/// Steps every row of the tile, and makes the active ones its working rows.
double sweep_whole_tile(State& state, std::uint32_t tile);

}  // namespace deephinge::solve
