#include <algorithm>

#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/project/commands.hpp"
#include "deephinge/project/stored_model.hpp"

namespace deephinge::project {
namespace {

/// A trained model has its own parameters, so another run's would be ignored.
void refuse_other_start(const ModelRequest& request, const Options& stored) {
  for (const auto& [name, option] : request.overrides.options) {
    const auto same = stored.find(name);
    if (!name.ends_with("start-from") || (same != stored.end() && same->second.value == option.value)) continue;
    throw InputError(option.where, "{} is already trained; to start from {}, give the model file in its place",
                     request.model.string(), option.value);
  }
}

void require_files_of_training(const ModelRequest& request, const Config& config) {
  try {
    require_listed_files(config, request.only);
  } catch (const InputError& error) {
    throw InputError(
        "{}\nA trained model reads its data where training found it. For other files, give the model file with "
        "-D start-from={}",
        error.what(), request.model.string());
  }
}

OpenModel open_trained(const ModelRequest& request, const Context& context) {
  auto recipe = load_recipe(request.model);
  refuse_other_start(request, recipe.overrides);
  const auto overrides = on_top_of(request.overrides, recipe.overrides);
  auto config = parse_config(std::move(recipe.text), context.warn, overrides.options);
  const auto& dataset = request.data.empty() ? recipe.dataset : request.data;
  if (dataset.empty()) require_files_of_training(request, config);
  Project project(std::move(config), overrides, dataset, context, request.foreign, request.only);
  auto parameters = load_parameters(request.model, project);
  return {std::move(project), std::move(parameters)};
}

}  // namespace

bool is_trained_model(const std::filesystem::path& model) {
  return std::filesystem::is_directory(model) || model.extension() == ".h5";
}

OpenModel open_model(const ModelRequest& request, const Context& context) {
  neural::restrict_instruction_sets(context.group.common_bits(neural::supported_instruction_sets()));
  const auto& [model, data, overrides, foreign, evaluators, text, only] = request;
  if (text) {
    return {Project(parse_config(*text, context.warn, overrides.options), overrides, data, context, foreign, only)};
  }
  if (is_trained_model(model)) return open_trained(request, context);
  const bool legacy = model.extension() == ".psl" || data.extension() == ".data";
  if (legacy && data.empty()) {
    throw InputError("{}: a rule file needs its data file; give it with --data", model.string());
  }
  auto config = legacy ? read_legacy(model, data, context.warn, overrides.options)
                       : read_config(model, context.warn, overrides.options);
  for (auto& predicate : config.predicates) {
    if (std::ranges::count(predicate.sources, data::Partition::truth, &DataSource::partition) == 0) continue;
    for (const auto& name : evaluators) predicate.evaluations.push_back({.evaluator = name, .where = {"--eval"}});
  }
  return {Project(std::move(config), overrides, legacy ? std::filesystem::path() : data, context, foreign, only)};
}

}  // namespace deephinge::project
