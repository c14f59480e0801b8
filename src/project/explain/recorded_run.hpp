// What an output folder says of the run that wrote it.
#pragma once

#include "deephinge/project/commands.hpp"

namespace deephinge::project {

struct RecordedRun {
  std::filesystem::path folder;
  ModelRequest model;
  data::Split split = data::Split::test;
  bool trained = false;          ///< Whether the run learned first.
  std::optional<double> energy;  ///< Nothing if the run inferred no values.
  std::vector<double> ground_rules;
};

/// Nothing unless `request.model` is a folder with a summary. The request's data and overrides beat the recorded ones.
std::optional<RecordedRun> read_recorded_run(const ModelRequest& request);

/// Throws InputError unless the inference has the recorded ground rules, energy and predictions.
void require_same_results(const RecordedRun& run, const Predictor& predictor, const learn::Inference& inference);

}  // namespace deephinge::project
