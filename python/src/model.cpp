#include "model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deephinge/base/stopwatch.hpp"
#include "deephinge/learn/rule_weights.hpp"
#include "deephinge/project/safetensors.hpp"
#include "deephinge/rules/parse.hpp"
#include "foreign_network.hpp"

namespace deephinge::python {
namespace {

using project::Context;
using project::Phase;
using project::Project;

project::Options options_of(const SettingTexts& settings) {
  project::Options options;
  for (const auto& [name, value] : settings) options[name] = {value, {"keyword " + name}};
  return options;
}

/// For a model that has parameters of its own, so that another run's would be ignored.
void refuse_start(const Call& call) {
  if (!call.settings.contains("start-from")) return;
  throw InputError("start_from: this model already has its parameters; give it to fit, or to a new model");
}

/// A network's size follows its features, which may differ from call to call.
void require_same_tensors(const Project& now, const Project& trained) {
  const auto same = [](const neural::Tensor& left, const neural::Tensor& right) {
    return left.name == right.name && left.shape == right.shape && left.input_channels == right.input_channels;
  };
  for (const auto id : now.schema().ids()) {
    if (!now.schema()[id].deep()) continue;
    const auto& named = now.networks().of(id);
    const auto& before = *trained.networks().of(id).network;
    if (is_foreign(named) || std::ranges::equal(named.network->tensors(), before.tensors(), same)) continue;
    throw InputError("the features of {} do not have the shape with which the network '{}' was trained",
                     now.schema()[id].name, named.name);
  }
}

/// Features without rows, of the shapes with which a stored model was trained.
project::GivenData stored_shapes(const std::filesystem::path& path, const rules::Schema& schema) {
  project::GivenData given;
  for (const auto& [id, shape] : project::load_feature_shapes(path, schema)) {
    given[data::Split::train].features[id] =
        std::make_shared<data::EntityFeatures>(data::EntityFeatures{{schema[id].arity() - 1}, {.shape = shape}, path});
  }
  return given;
}

project::Fit fit_and_release(const Project& project, const project::FitOptions& options, const Context& context,
                             learn::Seconds& seconds) {
  project::Fit fit;
  try {
    fit = project::fit(project, options, context, seconds);
  } catch (...) {
    release_foreign_networks(project.networks());
    throw;
  }
  release_foreign_networks(project.networks());
  return fit;
}

/// Gives all ranks the root's.
std::string shared_json(project::Summary summary, const Stopwatch& clock, mpi::Group& group) {
  summary.total_seconds = clock.seconds();
  auto json = project::summary_json(summary, {}, data::Split::test);
  group.broadcast(json);
  return json;
}

}  // namespace

Model::Model(const std::filesystem::path& path, const std::optional<Declaration>& declared, const Call& call) {
  run_together("Model", call.session, [&](const Context& context) {
    const bool stored = !declared && project::is_trained_model(path);
    if (stored) {
      refuse_start(call);
      recipe_ = project::load_recipe(path);
    } else if (declared) {
      recipe_.text = {project::ModelText::Format::json, path, declared->first, declared->second};
    } else {
      recipe_.text =
          project::read_config(std::filesystem::absolute(path), context.warn, options_of(call.settings)).source;
    }
    recipe_.overrides = overrides(call).options;
    if (call.dataset) recipe_.dataset = std::filesystem::absolute(*call.dataset);
    config_ = parse(call, context);
    const auto earlier = project::resolve_settings(config_, Phase::learn, overrides(call), context.warn).earlier_run();
    rules_ = config_.common.rules;
    std::ranges::copy(config_[Phase::learn].rules, std::back_inserter(rules_));
    rules::drop_repeated_rules(rules_, context.warn);
    first_weights_ = learn::written_weights(rules_);
    if (!stored && !earlier.empty()) project::adopt_weights(earlier, rules_, first_weights_);
    if (stored) load(path, call, context);
    recipe_.text = config_.source;
  });
}

void Model::load(const std::filesystem::path& path, const Call& call, const Context& context) {
  auto config = config_;
  for (auto& predicate : config.predicates) {
    predicate.sources.clear();
    predicate.features = {};
  }
  Project project(
      std::move(config), overrides(call),
      [&](const auto& kept) { return project::listed_data(kept, context.warn, stored_shapes(path, kept.schema)); },
      context, foreign_networks(call.find_network));
  auto parameters = project::load_parameters(path, project);
  keep(std::move(project), std::move(parameters));
}

void Model::keep(Project project, learn::Parameters parameters) {
  write_foreign_parameters(project.networks(), parameters.network);
  trained_.emplace(Trained{std::move(project), std::move(parameters.network)});
  const nb::gil_scoped_acquire gil;
  weights_ = std::move(parameters.weights);
}

std::vector<double> Model::weights() const { return weights_.value_or(first_weights_); }

void Model::set_weights(std::vector<double> weights) {
  require_weights(rules_, weights);
  weights_ = std::move(weights);
}

project::Overrides Model::overrides(const Call& call) const {
  return project::on_top_of({options_of(call.settings)}, recipe_.overrides);
}

project::Config Model::parse(const Call& call, const Context& context) const {
  auto config = project::parse_config(recipe_.text, context.warn, overrides(call).options);
  for (const auto& name : call.replaced) {
    const auto found = config.networks.find(name);
    if (found == config.networks.end()) throw InputError("the model has no network '{}' to replace", name);
    found->second.spec = {};
    found->second.weights.reset();
  }
  return config;
}

Project Model::open(const Call& call, const Context& context, std::optional<Phase> only) const {
  const auto foreign = foreign_networks(call.find_network);
  if (call.tables.empty()) {
    return {parse(call, context), overrides(call), call.dataset.value_or(recipe_.dataset), context, foreign, only};
  }
  const auto source = [&](const project::Config& config) {
    std::optional<Callback> callback(std::in_place);
    auto given = given_data(call.tables, config.schema);
    callback.reset();
    return project::listed_data(config, context.warn, std::move(given), only);
  };
  return {parse(call, context), overrides(call), source, context, foreign};
}

learn::Parameters Model::parameters(const Project& project, mpi::Group& group, bool may_be_random) const {
  learn::Parameters parameters;
  if (trained_) {
    require_same_tensors(project, trained_->project);
    parameters.network.resize(project.networks().parameter_count());
    for (std::size_t i = 0; const auto& named : project.networks().all()) {
      const auto before = trained_->project.networks().all()[i++].part(std::span(trained_->parameters));
      if (!is_foreign(named)) std::ranges::copy(before, named.part(std::span(parameters.network)).begin());
    }
    read_foreign_parameters(project.networks(), parameters.network);
  } else {
    parameters = may_be_random ? project::initial_parameters(project) : project::untrained_parameters(project);
  }
  group.broadcast(std::span(parameters.network));
  write_foreign_parameters(project.networks(), parameters.network);
  const nb::gil_scoped_acquire gil;
  if (weights_) parameters.weights = *weights_;
  return parameters;
}

std::vector<std::size_t> Model::count_facts(const Call& call, data::Split split) const {
  std::vector<std::size_t> counts;
  run_alone(call.session, [&](const Context& context) {
    const auto project = open(call, context);
    require_split(project, split);
    const auto shared = project.source().shared(split);
    for (std::size_t slot = 0; slot < shared.tables().size(); ++slot) {
      counts.push_back(shared.tables()[slot].size() + project.source().example_rows(split,
                                                                                    data::Facts::predicate_of(slot),
                                                                                    data::Facts::partition_of(slot)));
    }
  });
  return counts;
}

std::pair<std::string, std::vector<learn::Record>> Model::fit(const Call& call, const std::filesystem::path& checkpoint,
                                                              bool resume) {
  std::string json;
  project::Summary summary{.rules = rules_};
  run_together("fit", call.session, [&](const Context& context) {
    const Stopwatch clock;
    auto project = open(call, context);
    summary.seconds.load = clock.seconds();
    project::FitOptions options{.checkpoint = checkpoint, .resume = resume};
    if (!call.settings.contains("start-from")) options.start = parameters(project, context.group, true);
    const auto& learned = summary.fit.emplace(fit_and_release(project, options, context, summary.seconds)).parameters;
    summary.weights = learned.weights;
    summary.parameters_hash = learned.hash();
    keep(std::move(project), learned);
    json = shared_json(summary, clock, context.group);
  });
  return {json, summary.fit.value().history};
}

std::pair<std::string, nb::dict> Model::predict(const Call& call, data::Split split) const {
  std::string json;
  nb::dict tables;
  const bool learned = weights_.has_value();
  if (learned) refuse_start(call);
  run_together("predict", call.session, [&](const Context& context) {
    const Stopwatch clock;
    const auto project = open(call, context, project::phase_of(split));
    require_split(project, split);
    project::Summary summary{.seconds = {.load = clock.seconds()}};
    const auto now = parameters(project, context.group, false);
    const project::Predictor predictor(project, Phase::infer, split, learned, context);
    const auto& shard = predictor.shard();
    if (shard.plan.examples == 0) throw InputError("there is nothing to predict: the data has no targets or entities");
    project::count_loading(shard, summary.seconds);
    const auto inference = predictor.predict(now, summary.seconds);
    project::require_optimal(summary.certificate.emplace(inference.certificate));
    summary.metrics = predictor.evaluate(inference, [&](PredicateId id, const data::Table& table) {
      const nb::gil_scoped_acquire gil;
      tables[project.schema()[id].name.c_str()] = table_to_python(table, project.source().symbols());
    });
    json = shared_json(std::move(summary), clock, context.group);
  });
  return {json, tables};
}

project::Explanation Model::explain(const Call& call, const std::string& atom,
                                    const project::ExplainOptions& options) const {
  project::Explanation explanation;
  const bool learned = weights_.has_value();
  if (learned) refuse_start(call);
  run_alone(call.session, [&](const Context& context) {
    const auto project = open(call, context, project::phase_of(options.split));
    const auto now = parameters(project, context.group, false);
    explanation = project::explain(project, learned ? std::optional(now) : std::nullopt, atom, options, context);
  });
  return explanation;
}

nb::dict Model::state_dict(const Call& call, const std::string& network) const {
  project::StateDict tensors;
  run_alone(call.session, [&](const Context& context) {
    if (!trained_) throw InputError("the model is not trained; fit it, or load a trained one");
    const auto all = trained_->project.networks().all();
    const auto named = std::ranges::find(all, network, &learn::NamedNetwork::name);
    if (named == all.end()) throw InputError("the model has no network '{}'", network);
    tensors = project::state_dict(*named, parameters(trained_->project, context.group, false).network);
  });
  nb::dict arrays;
  for (auto& [name, tensor] : tensors) arrays[to_text(name)] = to_numpy(std::move(tensor.values), tensor.shape);
  return arrays;
}

void Model::save(const Call& call, const std::filesystem::path& path) const {
  if (!world().root()) return;
  run_alone(call.session, [&](const Context& context) {
    std::optional<Project> untrained;
    const auto& project = trained_ ? trained_->project : untrained.emplace(open(call, context));
    project::save_model(path, project, parameters(project, context.group, false), recipe_.overrides);
  });
}

void require_weights(std::span<const rules::Rule> rules, std::span<const double> weights) {
  if (weights.size() != rules.size()) throw InputError("{} weights are needed; found {}", rules.size(), weights.size());
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (weights[rule] >= 0 && weights[rule] <= 1e30) continue;
    throw InputError("the weight of '{}' must be a number from 0; found {}", rules[rule].text, weights[rule]);
  }
}

void require_split(const Project& project, data::Split split) {
  if (!project.dataset().empty() && !project.source().has(split)) {
    throw InputError("{}: this dataset has no {} split", project.dataset().string(), name(split));
  }
}

}  // namespace deephinge::python
