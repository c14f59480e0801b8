// The summary.json of a reproduction. As in any other, accuracies are from 0 to 1.
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "presentation.hpp"

namespace deephinge::datasets::reproduction {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Figures& figures) {
  Json json{{"accuracy", figures.mean / 100}, {"deviation", figures.deviation / 100}};
  if (figures.seconds > 0) json["seconds"] = figures.seconds;
  return json;
}

Json json_of(const ByNoise<Trials>& found, const ByNoise<Figures>& published) {
  Json cells;
  for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
    Json cell{{"noise", kNoisePercents[noise] / 100.0}};
    cell.update(json_of(figures_of(found[noise])));
    for (const double percent : found[noise].percents) cell["splits"].push_back(percent / 100);
    cell["published"] = json_of(published[noise]);
    cells.push_back(cell);
  }
  return cells;
}

Json json_of(const Recipe& recipe) {
  Json json{{"settings", Json::object()}};
  for (const auto& [name, value] : recipe.settings) json["settings"][name] = value;
  return json;
}

Json json_of(const Variant& variant) {
  auto json = json_of(variant.recipe);
  for (std::size_t loss = 0; loss < kLosses.size(); ++loss) {
    json[kLosses[loss]] = json_of(variant.trials[loss], kPublished.losses[loss]);
  }
  const auto finding = finding_of(variant);
  json["finding"] = {{"energy_lead", finding.lead / 100},
                     {"standard_error", finding.lead_error / 100},
                     {"time_ratio", finding.time_ratio},
                     {"more_accurate", finding.more_accurate()},
                     {"half_the_time", finding.half_the_time()}};
  return json;
}

}  // namespace

std::string results_json(const Results& results, const ReproduceOptions& options) {
  Json json{{"splits", options.splits}, {"overrides", Json::object()}};
  for (const auto& [name, option] : options.settings) json["overrides"][name] = option.value;
  for (const auto& variant : results.variants) json["variants"][variant.recipe.name] = json_of(variant);
  json["baseline"] = json_of(results.baseline, kPublished.baseline);
  for (const auto& [recipe, summary] : results.safeguards) {
    const auto weights = final_weights(summary);
    auto& entry = json[kSafeguards][recipe.name] = json_of(recipe);
    entry["rule_weights"] = weights;
    entry["result"] = place_of(weights);
  }
  json["seconds"]["total"] = results.seconds;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace deephinge::datasets::reproduction
