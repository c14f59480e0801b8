// The commands that take a model to an output folder. All are collective, and only the root writes.
#pragma once

#include <filesystem>

#include "deephinge/project/fit.hpp"
#include "deephinge/project/html.hpp"
#include "deephinge/project/predictor.hpp"

namespace deephinge::project {

/// Where a model and its data are.
struct ModelRequest {
  std::filesystem::path model;  ///< A config, a rule file of the older format, or a trained model or its folder.
  std::filesystem::path data;   ///< A dataset, or the data file of the older format. May be empty.
  Overrides overrides;
  Project::NetworkFactory foreign;
  std::vector<std::string> evaluators;  ///< To add to each predicate that lists truth.
  std::optional<ModelText> text;        ///< The model file itself, if it is not to be read from `model`.
  std::optional<Phase> only;  ///< The one phase whose listed data will be used, so that no other's need exist.
};

struct OpenModel {
  Project project;
  std::optional<learn::Parameters> trained;
};

/// Whether the path names a trained model, by its folder or its file.
bool is_trained_model(const std::filesystem::path& model);

OpenModel open_model(const ModelRequest& request, const Context& context);

struct RunRequest {
  enum class Command {
    train,   ///< Learn, with checkpoints, and then infer the test split if there is one.
    infer,   ///< Only infer.
    config,  ///< The phases that the config asks for, as PSL runs them.
  };
  Command command = Command::config;
  std::filesystem::path output;  ///< If empty, the predictions go to `print`.
  std::function<void(std::string_view)> print;
  bool resume = false;
  bool overwrite = false;
  data::Split split = data::Split::test;
  /// Where to list the ground rules of inference; an empty path stands for `print`.
  std::optional<std::filesystem::path> ground_rules;
};

/// What summary.json and the report say. Only the root has the metrics and the samples.
struct Summary {
  std::optional<Fit> fit;
  std::optional<learn::Certificate> certificate;
  std::vector<Metric> metrics;
  std::vector<rules::Rule> rules;
  std::vector<double> weights;
  std::vector<std::size_t> rows_per_rule;  ///< Of inference.
  std::uint64_t parameters_hash = 0;
  learn::Seconds seconds;
  double total_seconds = 0;
  int ranks = 1;
  int threads = 1;
  double peak_megabytes = 0;  ///< Of the rank that used most.
  Html samples;               ///< Of `train`: some predictions with their images, for the report.
};

/// Writes the output folder. If inference is infeasible or does not converge, then throws SolveError.
Summary run(const ModelRequest& model, const RunRequest& request, const Context& context);

std::string summary_json(const Summary& summary, const ModelRequest& model, data::Split split);

}  // namespace deephinge::project
