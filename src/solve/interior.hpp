// Mehrotra's interior-point method on one component, for those on which coordinate ascent is slow. It takes a few tens
// of steps however badly the component is conditioned, but each needs a factorisation.
#pragma once

#include <vector>

#include "saddle.hpp"
#include "state.hpp"

namespace deephinge::solve {

/// The values and the multipliers are one vector x, in a box. At the optimum the field (own slope + force, softness ·
/// multiplier − d) is balanced by the pressure of the bounds that x touches.
class InteriorPoint {
 public:
  /// Ignores the state's point. Multipliers are kept in units of `typical_weight`.
  InteriorPoint(State& state, const Component& component, SaddleSystem& system, double typical_weight);

  /// Moves the state's values, multipliers and forces. False if no further step can be taken.
  bool step();

 private:
  struct Bound {
    std::uint32_t coordinate;
    double side;  ///< +1 for a lower bound, −1 for an upper one.
    double distance;
    double pressure;
    double distance_step = 0;
    double pressure_step = 0;
  };

  void add_coordinate(double low, double high, double curvature, double start);
  void publish();
  bool factor();
  void find_direction(double target);
  double longest_step() const;
  double mean_product(double length) const;

  State& state_;
  const Component& component_;
  SaddleSystem& system_;
  double unit_;
  double damping_ = 1e-9;  ///< A proximal term on each step, which keeps the factorisation stable.
  std::vector<double> point_;
  std::vector<double> curvatures_;
  std::vector<double> field_;
  std::vector<double> direction_;
  std::vector<Bound> bounds_;
};

}  // namespace deephinge::solve
