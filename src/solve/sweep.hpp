// The inner loop: one step of dual coordinate ascent for each working row of a tile.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// Returns Σ step · d, which is about twice the gain in the dual. The first sweep of a solve takes all the tile's rows,
/// and keeps as working rows those that have a multiplier.
double sweep_tile(State& state, std::uint32_t tile, bool is_first);

}  // namespace deephinge::solve
