// Proximal dual coordinate ascent on one component. A sweep raises the dual of the energy plus ρ/2 ‖y − centre‖², one
// row at a time; then the centre moves to y.
#pragma once

#include "epoch.hpp"
#include "pairs.hpp"

namespace deephinge::solve {

/// A scale for the multipliers: the mean weight of the soft rows or, without any, of the variables' own costs.
double typical_weight(const State& state, const Component& component);

class Ascent {
 public:
  /// Starts from the state's values, multipliers and forces.
  Ascent(State& state, const Component& component, double typical_weight);

  /// A move of the centre, and one sweep. Returns how much both moved, in units of energy.
  double iterate();

  /// Writes the state's values and forces, for a certificate.
  void publish();

  /// After `publish`: records the point, and may end the epoch. True if it was replaced by a mean, which then needs a
  /// certificate.
  bool restarts();

  /// After `restarts`: tunes ρ to the last sweeps, and to the certificate's `row_lag`.
  void adapt(double row_lag);

  std::size_t sweeps() const { return sweeps_; }

 private:
  void measure_stiffness(double typical_weight);
  void set_proximal_terms();
  double move_centre();
  double sweep_tile(std::uint32_t tile);
  bool is_epoch_over(double movement_at_mean) const;
  void adapt_stride(double movement_at_mean);

  State& state_;
  const Component& component_;
  double scale_ = 0.25;       ///< ρ + curvature = scale · stiffness, unless the curvature alone is more.
  double stride_ = 1;         ///< What part of the way to y the centre moves.
  bool has_proximal_ = true;  ///< Whether any ρ is positive.
  std::size_t sweeps_ = 0;
  std::size_t recorded_at_ = 0;  ///< In sweeps.
  double movement_ = 0;          ///< Of the last sweep.
  double dual_movement_ = 0;     ///< Since ρ was last considered.
  double primal_movement_ = 0;
  std::vector<PairedRows> pairs_;  ///< For each tile, from the first epoch on.
  bool pairs_are_taken_ = false;   ///< Whether they, and not the state, have the multipliers.
  Epoch epoch_;
  bool is_in_epoch_ = false;
  double orbit_movement_ = infinity;  ///< For each sweep of the last epoch, if that was an orbit.
};

}  // namespace deephinge::solve
