// MAP inference over a shard, with one certificate for all of it.
#pragma once

#include "deephinge/learn/train.hpp"

namespace deephinge::learn {

struct Certificate {
  solve::Status status = solve::Status::optimal;
  double energy = 0;  ///< Of the MAP state, before any decoding.
  double gap = 0;     ///< The largest of any solve, each relative to max(1, its own |energy|).
  double max_violation = 0;
  SolveCounts counts;
  std::int64_t undecoded = 0;  ///< Examples for which no discrete state was found; they keep their MAP values.
  std::int64_t untouched = 0;  ///< Targets in no row.
  std::string conflict;        ///< If infeasible: the first such example's ground rules in conflict, a line each.
};

struct Inference {
  Certificate certificate;              ///< Of all ranks' examples.
  std::vector<double> values;           ///< Of this rank's examples in turn: the targets, and then the deep atoms.
  std::vector<std::uint32_t> examples;  ///< Their positions in the shard.
};

struct InferenceHooks {
  /// If above 0, only about this many examples, the same on any number of ranks.
  std::size_t sample = 0;
  /// Called now and then, from any thread, with the share of this rank's examples done. It may throw to cancel.
  std::function<void(double)> progress;
  /// Called from any thread with each example's inputs and MAP state, which then has its multipliers.
  std::function<void(const Example&, std::span<const double> inputs, const solve::Solution&)> inspect;
};

/// Collective.
Inference infer(const Shard& shard, const Networks& networks, const Parameters& parameters,
                const InferenceSettings& settings, const InferenceHooks& hooks, mpi::Group& group, Seconds& seconds);

/// A predicate's inferred atoms on this rank, and their values.
data::Table own_predictions(const Shard& shard, const Inference& inference, PredicateId predicate);

/// Collective. On the root, those of all ranks, sorted by their arguments.
data::Table gather_predictions(const Shard& shard, const Inference& inference, PredicateId predicate,
                               mpi::Group& group);

/// Collective. On the root, the truth that those examples have for the predicate's targets, sorted likewise.
data::Table gather_truth(const Shard& shard, const Inference& inference, PredicateId predicate, mpi::Group& group);

}  // namespace deephinge::learn
