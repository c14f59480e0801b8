// The loss of some examples as a function of their deep atoms and the rule weights, for a training loop that belongs to
// another library.
#pragma once

#include "deephinge/learn/losses.hpp"

namespace deephinge::learn {

/// A deep predicate's entities in some examples, in order. One that several examples use is there for each.
struct BatchEntities {
  data::Table ids;
  std::vector<std::uint32_t> rows;  ///< Of the shard's features.
};

/// `members` are positions in the shard.
BatchEntities batch_entities(const Shard& shard, std::span<const std::uint32_t> members, PredicateId predicate);

/// For each predicate, the classes of each of its batch_entities(). Empty for a predicate that is not deep.
using DeepValues = std::vector<std::vector<double>>;

struct BatchLoss {
  double value = 0;
  std::vector<double> weight_gradient;
  DeepValues deep_gradient;
  std::vector<std::string> left_out;  ///< The examples whose labels break hard rules, each with those rules.
  SolveCounts counts;
};

/// The loss that train() descends, without the rule weights' regularisers. The shard must have been loaded by one rank,
/// with training_shard_options(). Throws InputError, naming the atom, for a value outside [0, 1].
BatchLoss batch_loss(const Shard& shard, const TrainingSettings& settings, std::span<const std::uint32_t> members,
                     std::span<const double> weights, const DeepValues& deep);

}  // namespace deephinge::learn
