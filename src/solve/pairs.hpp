// A sweep over rows that lie far apart mostly waits for memory and for its own sums. When the same rows will be swept
// many times, a dense copy of them in independent pairs soon repays its making.
#pragma once

#include <array>

#include "state.hpp"

namespace deephinge::solve {

/// The working rows of one tile.
class PairedRows {
 public:
  /// Copies them with their multipliers, which are out of date in the state until `give_back`.
  void take(const State& state, std::uint32_t tile);

  /// As `sweep_rows`, in another order.
  double sweep(State& state);

  void give_back(State& state) const;

 private:
  using Indices = std::array<std::uint32_t, 2>;

  struct Head {
    Pair multiplier;
    Pair constant;
    Indices groups;
    Indices rows;
  };

  struct Term {
    std::array<double, 2> coefficients;
    Indices columns;
  };

  /// Pairs of one length that follow each other.
  struct Run {
    std::uint32_t length;
    std::uint32_t pairs;
  };

  class Sweep;

  void add_run(const State& state, std::span<const std::uint32_t> rows);

  std::vector<Run> runs_;
  std::vector<Head> heads_;
  std::vector<Term> terms_;
  std::vector<std::uint32_t> singles_;  ///< The rows without a partner, which stay in the layout.
};

}  // namespace deephinge::solve
