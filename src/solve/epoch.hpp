// Where nothing is strongly convex, the centre and the multipliers circle round the optimum and barely close in. The
// mean of such an orbit is much nearer than any point on it, so ascent starts again from there.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// The published points since the last restart.
class Epoch {
 public:
  /// Begins at the state's point.
  void begin(const State& state, const Component& component);

  /// Adds the state's point, which stands for the last `sweeps` sweeps. Returns an estimate of how much a sweep from
  /// the mean would move: the whole displacement, shared out among the epoch's sweeps.
  double add(const State& state, const Component& component, std::size_t sweeps);

  /// Makes each variable stiffer if its rows' multipliers travelled further in the epoch than it did, and slacker if
  /// less far. With weights of many sizes, no one ρ suits both a variable that light rows push and one that heavy rows
  /// hold.
  void rebalance(State& state, const Component& component);

  /// Sets the state's values, multipliers and forces to the mean, moved a little towards the last point. That keeps
  /// more of a steady drift.
  void move_to_mean(State& state, const Component& component);

  /// With the first.
  std::size_t points() const { return points_; }
  std::size_t sweeps() const { return sweeps_; }

 private:
  /// The path of a variable's value, or of a row's multiplier.
  struct Track {
    double origin;
    float sum;  ///< Of the offsets from the origin, which need little precision.
    std::uint32_t index;
  };

  /// Only working rows can move, so only those that have been such in the epoch have a track.
  void track_working_rows(const State& state, const Component& component);

  /// Sums what the functions return for each variable's track and each row's.
  template <class OnVariable, class OnRow>
  double sum_tracks(const Component& component, const OnVariable& on_variable, const OnRow& on_row);

  Buffer<Track> variables_;
  std::vector<std::vector<Track>> rows_;  ///< For each tile, in order.
  std::vector<float> balances_;  ///< For each variable: what all epochs so far have multiplied its stiffness by.
  std::size_t points_ = 0;
  std::size_t sweeps_ = 0;
};

}  // namespace deephinge::solve
