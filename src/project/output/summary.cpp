#include <nlohmann/json.hpp>

#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/project/commands.hpp"

namespace deephinge::project {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const learn::SolveCounts& counts) {
  return {{"solves", counts.solves}, {"sweeps", counts.sweeps}, {"not_converged", counts.not_converged}};
}

void add_certificate(const learn::Certificate& certificate, Json& json) {
  constexpr std::array kStatuses{"optimal", "infeasible", "not_converged"};
  json["status"] = kStatuses[index(certificate.status)];
  if (certificate.status == solve::Status::infeasible) return;
  json["energy"] = certificate.energy;
  json["gap"] = certificate.gap;
  json["max_violation"] = certificate.max_violation;
  json["inference"] = json_of(certificate.counts);
  json["inference"]["undecoded"] = certificate.undecoded;
  json["inference"]["untouched_targets"] = certificate.untouched;
}

void add_metrics(const std::vector<Metric>& metrics, Json& json) {
  Json all = Json::object();
  for (const auto& metric : metrics) {
    auto key = metric.evaluator;
    for (int repeat = 2; all[metric.predicate].contains(key); ++repeat) {
      key = fmt::format("{}_{}", metric.evaluator, repeat);
    }
    for (const auto& figure : metric.figures) {
      all[metric.predicate][key][figure.name] = figure.value;
      if ((figure.name == "accuracy" || figure.name == "auroc") && !json.contains(figure.name)) {
        json[figure.name] = figure.value;
      }
    }
  }
  json["metrics"] = all;
}

void add_rules(const Summary& summary, Json& json) {
  json["rule_weights"] = json["rules"] = Json::array();
  for (std::size_t i = 0; i < summary.rules.size(); ++i) {
    Json rule{{"text", summary.rules[i].text}};
    if (summary.rules[i].weight) json["rule_weights"].push_back(rule["weight"] = summary.weights[i]);
    if (!summary.rows_per_rule.empty()) rule["ground_rules"] = summary.rows_per_rule[i];
    json["rules"].push_back(rule);
  }
}

Json json_of(const ModelRequest& model, data::Split split) {
  const auto whole = [](const std::filesystem::path& path) {
    return path.empty() ? "" : std::filesystem::absolute(path).string();
  };
  Json json{{"model", whole(model.model)},
            {"data", whole(model.data)},
            {"split", name(split)},
            {"overrides", Json::object()}};
  for (const auto& [name, option] : model.overrides.options) json["overrides"][name] = option.value;
  return json;
}

}  // namespace

std::string summary_json(const Summary& summary, const ModelRequest& model, data::Split split) {
  Json json = Json::object();
  if (summary.certificate) add_certificate(*summary.certificate, json);
  add_metrics(summary.metrics, json);
  add_rules(summary, json);
  json["parameters_hash"] = fmt::format("{:016x}", summary.parameters_hash);
  if (const auto& fit = summary.fit) {
    json["training"] = json_of(fit->counts);
    json["training"].update({{"steps", fit->steps}, {"examples", fit->examples}, {"left_out", fit->left_out}});
    if (!fit->history.empty()) json["training"]["loss"] = fit->history.back().loss;
  }
  const auto& seconds = summary.seconds;
  json["seconds"] = {
      {"load", seconds.load},          {"ground", seconds.ground},           {"network", seconds.network},
      {"solve", seconds.solve},        {"communicate", seconds.communicate}, {"update", seconds.update},
      {"total", summary.total_seconds}};
  json["machine"] = {{"ranks", summary.ranks},
                     {"threads", summary.threads},
                     {"instruction_set", neural::instruction_set_name()},
                     {"peak_megabytes", summary.peak_megabytes}};
  json["inputs"] = json_of(model, split);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace deephinge::project
