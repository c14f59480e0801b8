#include <algorithm>

#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/project/commands.hpp"
#include "deephinge/project/stored_model.hpp"

namespace deephinge::project {
namespace {

OpenModel open_trained(const ModelRequest& request, const Context& context) {
  if (!std::filesystem::exists(model_file(request.model))) {
    throw InputError("{}: there is no trained model here; give a model file, or the folder of a finished run",
                     request.model.string());
  }
  auto recipe = load_recipe(request.model);
  // The stored overrides were checked when they were given, and PSL's command line lets unknown ones pass.
  auto options = request.overrides.options;
  options.merge(recipe.overrides);
  Project project(parse_config(std::move(recipe.text), context.warn, options), {options, false},
                  request.data.empty() ? recipe.dataset : request.data, context, request.foreign);
  resolve_settings(project.config(), Phase::infer, request.overrides, context.warn);
  auto parameters = load_parameters(request.model, project);
  return {std::move(project), std::move(parameters)};
}

}  // namespace

bool is_trained_model(const std::filesystem::path& model) {
  return std::filesystem::is_directory(model) || model.extension() == ".h5";
}

OpenModel open_model(const ModelRequest& request, const Context& context) {
  neural::restrict_instruction_sets(context.group.common_bits(neural::supported_instruction_sets()));
  const auto& [model, data, overrides, foreign, evaluators, text] = request;
  if (text) return {Project(parse_config(*text, context.warn, overrides.options), overrides, data, context, foreign)};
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
  return {Project(std::move(config), overrides, legacy ? std::filesystem::path() : data, context, foreign)};
}

}  // namespace deephinge::project
