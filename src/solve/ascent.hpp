// Proximal dual coordinate ascent on one component. A sweep raises the dual of the energy plus ρ/2 ‖y − centre‖², one
// row at a time; then the centre moves to y.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// The geometric mean of the soft and folded rows' weights, as a scale for multipliers.
double typical_weight(const State& state, const Component& component);

class Ascent {
 public:
  /// Starts from the state's values, multipliers and forces.
  Ascent(State& state, const Component& component, double typical_weight);

  /// One sweep, and a move of the centre. Returns how much both moved, in units of energy.
  double iterate();

  /// Writes the state's values and forces, for a certificate.
  void publish();

  /// After `publish`: tunes ρ to the sweeps since the last call. `excess` is how far the certificate is from its goal.
  void adapt(double excess);

  std::size_t sweeps() const { return sweeps_; }

 private:
  void measure_stiffness(double typical_weight);
  void set_proximal_terms();
  double move_centre();

  State& state_;
  const Component& component_;
  double scale_;              ///< ρ + curvature = scale · stiffness, unless the curvature alone is more.
  bool has_proximal_ = true;  ///< Whether any ρ is positive.
  std::size_t sweeps_ = 0;
  std::size_t sweeps_per_move_ = 1;
  double dual_movement_ = 0;
  double primal_movement_ = 0;
  double best_excess_ = infinity;
  std::size_t best_sweep_ = 0;
};

}  // namespace deephinge::solve
