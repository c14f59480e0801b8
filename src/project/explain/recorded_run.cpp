#include "recorded_run.hpp"

#include <absl/strings/numbers.h>

#include "config/value.hpp"
#include "deephinge/base/file.hpp"
#include "deephinge/project/output_folder.hpp"
#include "deephinge/project/stored_model.hpp"
#include "output/text.hpp"

namespace deephinge::project {
namespace {

double number_in(const Value& value) {
  double number = 0;
  if (!absl::SimpleAtod(value.scalar("a number"), &number)) value.fail_expecting("a number");
  return number;
}

void adopt_inputs(const Value& inputs, RecordedRun& run) {
  // A model that was trained into this folder stores its own text and the place of its data.
  if (!run.trained) {
    run.model.model = inputs.require("model").scalar("a path");
    if (run.model.data.empty()) run.model.data = inputs.require("data").scalar("a path");
  }
  run.split = data::kSplits[inputs.require("split").choice("split", {"train", "validation", "test"})];
  Options recorded;
  for (const auto& option : inputs.require("overrides").map("settings by name")) {
    recorded[option.key] = {option.scalar("a value"), option.where()};
  }
  run.model.overrides = on_top_of(run.model.overrides, recorded);
}

}  // namespace

std::optional<RecordedRun> read_recorded_run(const ModelRequest& request) {
  const auto path = request.model / kSummaryFile;
  if (!std::filesystem::exists(path)) return {};
  const auto text = read_file(path);
  rules::Places places(text, {path.string()});
  const Value summary = parse_json(text, places, [](const std::string&) {});
  summary.map("the summary of a run");
  RecordedRun run{.folder = request.model, .model = request, .trained = summary.find("training") != nullptr};
  adopt_inputs(summary.require("inputs"), run);
  if (const auto* energy = summary.find("energy")) run.energy = number_in(*energy);
  for (const auto& rule : summary.require("rules").list("rules")) {
    if (const auto* count = rule.find("ground_rules")) run.ground_rules.push_back(number_in(*count));
  }
  return run;
}

void require_same_results(const RecordedRun& run, const Predictor& predictor, const learn::Inference& inference) {
  if (!run.energy) return;
  const auto refuse = [&](const std::string& difference) {
    throw InputError("{}: the model or its data has changed since this run ({}); run it again, or give the model file",
                     run.folder.string(), difference);
  };
  const auto& shard = predictor.shard();
  const auto& certificate = inference.certificate;
  if (!std::ranges::equal(run.ground_rules, shard.rows_per_rule)) refuse("the numbers of ground rules differ");
  if (certificate.status == solve::Status::infeasible) refuse("it is now infeasible");
  if (certificate.energy != *run.energy) {
    refuse(fmt::format("the energy was {}, and is now {}", *run.energy, certificate.energy));
  }
  predictor.evaluate(inference, [&](PredicateId id, const data::Table& table) {
    const auto path = run.folder / (shard.schema[id].upper_name() + ".txt");
    std::string text;
    write_predictions(shard.schema[id], table, *shard.symbols, PredictionStyle::table,
                      [&](std::string_view piece) { text += piece; });
    if (std::filesystem::exists(path) && read_file(path) != text) {
      refuse(fmt::format("the values differ from those in {}", path.filename().string()));
    }
  });
}

}  // namespace deephinge::project
