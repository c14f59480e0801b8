// The losses. Each is a combination of an example's states, and so is its gradient.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "deephinge/learn/settings.hpp"
#include "deephinge/learn/shard.hpp"

namespace deephinge::learn {

/// A value, with its derivatives by the rule weights and by the example's inputs.
struct Gradient {
  double value = 0;
  std::vector<double> weights;
  std::vector<double> inputs;

  /// Adds `factor` times the other.
  Gradient& add(double factor, const Gradient& other);
  friend Gradient operator-(Gradient left, const Gradient& right) { return std::move(left.add(-1, right)); }
};

/// The energy of a state. Its derivatives are the potentials Φ, and the multipliers times the inputs' coefficients.
Gradient gradient_at(const solve::Solution& state);

/// Where an example's solves ended last time.
struct WarmStarts {
  solve::WarmStart latent;
  solve::WarmStart map;
};

struct SolveCounts {
  std::int64_t solves = 0;
  std::int64_t sweeps = 0;
  std::int64_t not_converged = 0;

  void count(const solve::Solution& solution);
  void add(const SolveCounts& other);
};

/// Solves for the states of one example after another, in storage that it reuses.
class States {
 public:
  /// Turns to an example under these weights and inputs. All arguments must last until the next call.
  void start(const Labelling& labelling, const solve::Values& values, const solve::Options& options,
             WarmStarts* warm = nullptr);

  std::span<const solve::Pin> truth() const { return labelling_->pins; }
  std::span<const double> weights() const { return values_.weights; }

  /// z*: the least energy with the labelled targets at their truth.
  const solve::Solution& latent();
  /// y*: the least energy.
  const solve::Solution& map();
  /// Tightens this example's further solves to at least this gap and violation, and takes y* on to them. Call map()
  /// first.
  const solve::Solution& refined_map(double gap, double violation);
  /// The least energy plus tilt·y, starting from y*. Call map() first.
  const solve::Solution& tilted(std::span<const double> tilt);

  /// The hard rows in conflict, if a state of this example does not exist.
  const std::optional<std::vector<RowId>>& conflict() const { return conflict_; }
  const SolveCounts& counts() const { return counts_; }

 private:
  solve::WarmStart& map_start() { return warm_ != nullptr ? warm_->map : own_start_; }
  const solve::Solution& run(const solve::Problem& problem, const solve::Values& values, solve::Solution& state,
                             solve::WarmStart* warm);

  const Labelling* labelling_ = nullptr;
  solve::Values values_;
  solve::Options options_;
  WarmStarts* warm_ = nullptr;
  solve::WarmStart own_start_;  ///< Where the MAP solve ended, for an example that keeps no warm starts.
  solve::Solution latent_;
  solve::Solution map_;
  solve::Solution tilted_;
  std::optional<std::vector<RowId>> conflict_;
  SolveCounts counts_;
};

struct Loss {
  Gradient (*gradient)(States& states, const TrainingSettings& settings) = nullptr;
  bool needs_latent = false;
  bool needs_map = false;
  /// The factor on the energy of rows without targets, which is the same in every state.
  double fixed_energy = 0;
};

Loss loss_of(const TrainingSettings& settings);

/// Adds `factor` times the cross-entropy between the labelled deep atoms and their truth.
void add_supervision(double factor, std::span<const solve::Pin> truth, std::span<const double> inputs,
                     Gradient& gradient);

/// Adds `factor` times Σ g(1 − g) over the deep atoms, which are the first inputs. No rule can say this, since it is
/// concave: a mean of two states that satisfy convex rules satisfies them too, however blurred it is.
void add_sharpening(double factor, std::span<const double> deep_atoms, Gradient& gradient);

}  // namespace deephinge::learn
