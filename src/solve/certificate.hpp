// Proofs about one component, whichever method found the point: a duality gap, or a Farkas direction.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "state.hpp"

namespace deephinge::solve {

struct Certificate {
  double energy = 0;  ///< Without the constant part of the folded rows.
  // The energy less the dual bound is variable_slack + row_slack − hard_work. Summing these avoids cancellation.
  double variable_slack = 0;  ///< From forces that are out of balance.
  double row_slack = 0;       ///< From multipliers that do not match their soft rows' d.
  double hard_work = 0;       ///< Σ multiplier · d over the hard rows.
  double violation = 0;

  /// Also covers, to first order, the energy that violating the hard rows has saved.
  double gap() const { return variable_slack + row_slack + std::abs(hard_work); }

  Certificate operator+(const Certificate& other) const {
    return {energy + other.energy, variable_slack + other.variable_slack, row_slack + other.row_slack,
            hard_work + other.hard_work, std::max(violation, other.violation)};
  }
};

/// When a component is solved.
struct Goal {
  double absolute_gap = 0;
  double relative_gap = 0;
  double energy_offset = 0;  ///< What a certificate's energy leaves out.
  double violation = 0;

  double gap_at(double energy) const { return std::max(absolute_gap, relative_gap * std::abs(energy + energy_offset)); }

  /// By what factor a certificate falls short: at most 1 if it meets the goal.
  double excess(const Certificate& certificate) const {
    return std::max(certificate.gap() / gap_at(certificate.energy), certificate.violation / violation);
  }

  /// How much further the rows are from the goal than the variables are; a part that is near enough counts as 1/2.
  double row_lag(Certificate certificate) const {
    const double variable_excess = std::exchange(certificate.variable_slack, 0) / gap_at(certificate.energy);
    return std::max(excess(certificate), 0.5) / std::max(variable_excess, 0.5);
  }
};

/// Sets the forces from the multipliers.
void gather_forces(State& state, const Component& component);

/// Judges the state's values, multipliers and forces. As it reads every row, it also chooses the working rows.
Certificate certify(State& state, const Component& component);

/// A few of the program's hard rows that every point violates by more than `margin`, if `direction`, which has a
/// number for each hard row of the component, proves that there are such rows. Otherwise none.
std::vector<RowId> find_conflict(const State& state, const Component& component, std::vector<double> direction,
                                 double margin);

}  // namespace deephinge::solve
