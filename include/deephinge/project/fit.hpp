// Training a project.
#pragma once

#include <filesystem>

#include "deephinge/learn/train.hpp"
#include "deephinge/project/predictor.hpp"

namespace deephinge::project {

struct FitOptions {
  std::filesystem::path checkpoint;  ///< Empty for none.
  bool resume = false;               ///< Whether to go on from that checkpoint, if it exists.
  bool score_training = false;       ///< Whether the history has scores on a sample of the training examples.
  /// Parameters to start from, in place of the written weights and new networks.
  std::optional<learn::Parameters> start;
  std::function<void()> before_first_checkpoint;  ///< Called on the root.
};

struct Fit {
  learn::Parameters parameters;  ///< Of the best validation score, or else of the last step.
  std::vector<learn::Record> history;
  learn::SolveCounts counts;
  std::uint64_t steps = 0;
  std::size_t examples = 0;
  std::size_t left_out = 0;
  std::vector<rules::Rule> rules;  ///< That the weights belong to.
  std::string score_name;          ///< What the history's scores are, such as "accuracy of Sum".
};

/// The written weights, and the networks as they start: random, or from the files that the model names.
learn::Parameters initial_parameters(const Project& project);

/// Refuses a training split that has nothing to learn from, or whose truth names none of its atoms.
void require_trainable(const Project& project, const learn::Shard& shard, const Context& context);

/// Collective. What scores the validation split during training, if there is such a split and an evaluation.
std::optional<Predictor> load_validator(const Project& project, const Context& context);

/// The initial parameters, for inference without training. Refuses a network that would be random.
learn::Parameters untrained_parameters(const Project& project);

/// Collective. Throws Interrupted, after saving a checkpoint, if the context asks to stop.
Fit fit(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds);

}  // namespace deephinge::project
