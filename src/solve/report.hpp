// From the packed point back to the program's own variables, groups, inputs and rows.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// Sets a solution's values, potentials, energy and input gradient, and the multipliers of the state's folded rows.
void report_point(State& state, const Values& values, Solution& solution);

/// After `report_point`: a multiplier for each of the program's rows, also those that were not packed.
void report_multipliers(const State& state, const Values& values, Solution& solution);

}  // namespace deephinge::solve
