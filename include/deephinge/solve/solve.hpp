// Minimises a program's energy, and certifies the answer: rows in; primal, dual, status and gap out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "deephinge/base/ids.hpp"
#include "deephinge/solve/program.hpp"

namespace deephinge::solve {

/// Fixes a variable at a value in [0, 1].
struct Pin {
  AtomId variable;
  double value;
};

struct Layout;

/// A program made ready to solve, for any weights and any inputs in [0, 1]. It never changes, so threads may share it,
/// and copies are cheap. The program must outlive it.
class Problem {
 public:
  explicit Problem(const Program& program, std::span<const Pin> pins = {});

  /// The memory that it holds, without the program's.
  std::size_t bytes() const;
  const Layout& layout() const { return *layout_; }

 private:
  std::shared_ptr<const Layout> layout_;
};

/// The numbers that change between solves.
struct Values {
  std::span<const double> weights;  ///< One for each group. Ignored for hard groups; negative only for linear ones.
  std::span<const double> inputs;   ///< One for each input, in [0, 1].
  std::span<const double> tilt;     ///< Empty, or a cost for each variable: tilt·y is added to the energy.
};

/// How far the solve of one large component has come.
struct Progress {
  std::size_t sweeps = 0;
  double gap = 0;
  double max_violation = 0;
};

struct Options {
  double gap = 1e-5;        ///< Relative to max(1, |energy|).
  double violation = 1e-6;  ///< Of any hard row.
  /// Whether components of under 10,000 rows go on to 1e-9. One that only reaches the tolerances above is optimal too.
  bool polish = true;
  std::size_t max_sweeps = 100'000;  ///< For each component.
  bool multipliers = false;          ///< Whether to fill Solution::multipliers.
  /// Called now and then in a long solve, on the calling thread. It may throw, to cancel the solve.
  std::function<void(const Progress&)> progress;
};

enum class Status : std::uint8_t { optimal, infeasible, not_converged };

/// When the status is `infeasible`, the vectors have their sizes, but only `conflict` has a meaning.
struct Solution {
  Status status = Status::not_converged;
  double energy = 0;         ///< Σ weight · potential + tilt·y.
  double gap = 0;            ///< The energy less a lower bound on its minimum, relative to max(1, |energy|).
  double max_violation = 0;  ///< Hard rows that have no variable in the program are not enforced, and do not count.
  std::size_t sweeps = 0;    ///< Of the component that took most.

  std::vector<double> values;          ///< Of every variable, pinned ones too; 0 for one that nothing bears on.
  std::vector<double> potentials;      ///< Φ, the unweighted cost of each group's rows; 0 for a hard group.
  std::vector<double> input_gradient;  ///< Σ multiplier · b: the derivative of the minimum by each input.
  std::vector<double> multipliers;     ///< The derivative of the minimum by each row's constant.
  std::vector<RowId> conflict;         ///< Hard rows that cannot all hold, given the pins.
};

/// Where an earlier solve of the same problem ended. Empty means a cold start.
struct WarmStart {
  std::vector<double> state;
};

/// Reuses the storage of `solution`, and reads and then updates `warm`. The result has the same bits on any number of
/// threads, whatever was solved before.
void solve(const Problem& problem, const Values& values, const Options& options, Solution& solution,
           WarmStart* warm = nullptr);

}  // namespace deephinge::solve
