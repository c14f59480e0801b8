// The training loop. Every rank computes the gradient of its blocks, and one allreduce sums them. The root takes the
// mirror-descent step and broadcasts the rule weights, while each rank takes the same step on its copy of the networks.
// The result has the same bits on any number of ranks and threads.
#pragma once

#include <functional>
#include <limits>
#include <map>

#include "deephinge/learn/losses.hpp"
#include "deephinge/learn/networks.hpp"

namespace deephinge::learn {

inline constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

/// A point on the curves of a run.
struct Record {
  std::uint64_t step = 0;
  double epoch = 0;
  double loss = 0;  ///< The mean for an example since the last record.
  double training_score = kNoScore;
  double validation_score = kNoScore;
  std::vector<double> weights;
};

/// With the model and the data, all that the rest of a run depends on.
struct TrainingState {
  Parameters parameters;
  std::uint64_t step = 0;           ///< Steps taken.
  bool settled = false;             ///< Whether the weights have stopped moving, which ends the run early.
  std::vector<float> first_moment;  ///< Adam's, or the velocity of SGD.
  std::vector<float> second_moment;
  std::map<std::uint32_t, WarmStarts> warm;  ///< By example.

  std::optional<Parameters> best;  ///< Of the best validation score so far.
  double best_merit = kNoScore;

  std::vector<Record> history;
  double recent_loss = 0;  ///< Summed over the examples since the last record.
  std::uint64_t recent_examples = 0;
  std::uint64_t left_out = 0;  ///< Examples of this epoch whose labels break the hard rules.
  SolveCounts counts;
};

/// The figure of an evaluation, and the same with the sign that makes more better.
struct Score {
  double value = kNoScore;
  double merit = kNoScore;
};

struct Seconds {
  double load = 0;
  double ground = 0;
  double network = 0;
  double solve = 0;
  double communicate = 0;
  double update = 0;

  /// Divides the time that passed between the networks and the solves, as the threads divided theirs.
  void add_shared(double elapsed, double in_networks, double in_solves) {
    const double share = in_networks > 0 ? in_networks / (in_networks + in_solves) : 0;
    network += elapsed * share;
    solve += elapsed * (1 - share);
  }
};

struct TrainingProgress {
  std::uint64_t step = 0;
  std::uint64_t steps = 0;
  double epoch = 0;
  double loss = 0;  ///< Of this step, for an example.
  std::uint64_t examples = 0;
};

/// Any may be empty. The scores and `save` are collective; what one rank asks for, all ranks do.
struct TrainingHooks {
  std::function<Score(const Parameters&)> validation_score;
  std::function<Score(const Parameters&)> training_score;
  std::function<void(const TrainingProgress&)> progress;
  std::function<bool()> wants_stop;
  std::function<bool(std::uint64_t step)> wants_checkpoint;
  /// On the root, the state has all ranks' warm starts.
  std::function<void(const TrainingState&)> save;
  Warn warn;
};

/// The options with which to load the shard that train() needs.
ShardOptions training_shard_options(const TrainingSettings& settings);

/// Collective. Goes on from `state` to the end, or saves it and returns false if asked to stop.
bool train(const Shard& shard, const Networks& networks, const TrainingSettings& settings, const TrainingHooks& hooks,
           mpi::Group& group, TrainingState& state, Seconds& seconds);

}  // namespace deephinge::learn
