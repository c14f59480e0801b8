// Settings by name. One table gives each its name, PSL's name for it, its range and its meaning; the model file, -D,
// the help and the reference page all follow that table.
#pragma once

#include <string>
#include <vector>

#include "deephinge/learn/evaluate.hpp"
#include "deephinge/learn/search.hpp"
#include "deephinge/learn/settings.hpp"
#include "deephinge/project/config.hpp"

namespace deephinge::project {

struct Settings {
  learn::TrainingSettings training;
  learn::SearchSettings search;
  bool keep_best = true;
  bool dropout = true;
  std::string start_from;              ///< As written.
  std::filesystem::path start_folder;  ///< That it is relative to: the model file's, if it is written there.
  double checkpoint_seconds = 60;
  std::size_t checkpoint_steps = 0;

  learn::InferenceSettings inference;
  bool normalise = true;
  bool relax = false;
  double relax_multiplier = 100;
  bool relax_squared = true;
  bool clear_rules = false;
  bool require_targets = true;
  double memory_limit = 0;  ///< In GiB.

  /// The run to start from, or an empty path.
  std::filesystem::path earlier_run() const { return start_from.empty() ? "" : start_folder / start_from; }
  /// What PSL divides the weights by: the largest if it normalises, and otherwise 1.
  double weight_unit(std::span<const double> weights) const;
};

/// What the user asked for beyond the model file.
struct Overrides {
  Options options;
  /// Whether an unknown name among them is an error, or as in PSL's own options only a warning.
  bool strict = true;
};

/// Checks what is asked for now, and adds each of the earlier overrides that it does not replace, under whatever name.
/// The result is not strict: the earlier ones were checked when they were given, and PSL's command line lets unknown
/// ones pass.
Overrides on_top_of(const Overrides& asked, const Options& earlier);

/// A phase's settings: the defaults, which are PSL's where there is no training section, then the model file's options,
/// its sections, the section of the chosen loss, and the overrides. As in PSL, a phase's own options beat an override.
Settings resolve_settings(const Config& config, Phase phase, const Overrides& overrides, const Warn& warn);

/// "name = value" for each setting that bears on the result of training.
std::vector<std::string> describe_training(const Settings& settings);

/// Every setting with its default and meaning, as Markdown tables.
std::string settings_reference();

struct NamedEvaluator {
  std::string name;  ///< "categorical", "discrete", "continuous" or "auc".
  learn::Evaluator evaluator;
};

/// The model's evaluations, the primary one first.
std::vector<NamedEvaluator> resolve_evaluators(const Config& config, Phase phase, const Warn& warn);

}  // namespace deephinge::project
