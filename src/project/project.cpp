#include "deephinge/project/project.hpp"

#include <algorithm>

#include "deephinge/data/dataset.hpp"
#include "deephinge/project/given_data.hpp"
#include "deephinge/rules/parse.hpp"

namespace deephinge::project {
namespace {

bool is_flat(neural::Shape shape) { return shape.height == 1 && shape.width == 1; }

/// A flat row may stand for an image and the reverse, but images must have the same axes.
bool fits(neural::Shape found, neural::Shape input) {
  return is_flat(found) || is_flat(input) ? found.size() == input.size() : found == input;
}

std::string shape_text(neural::Shape shape) {
  return is_flat(shape) ? std::to_string(shape.channels)
                        : fmt::format("[{}, {}, {}]", shape.channels, shape.height, shape.width);
}

/// The declared input of a network, or else that of its features, which must fit it for every predicate and split.
std::optional<neural::Shape> input_of(const Project& project, const std::string& network) {
  const auto& declared = project.config().networks.at(network);
  const bool convolves =
      std::ranges::count(declared.spec.layers, neural::LayerSpec::Kind::convolution, &neural::LayerSpec::kind) > 0;
  auto input = declared.input;
  for (const auto id : project.schema().ids()) {
    for (const auto split : data::kSplits) {
      if (project.config()[id].network != network || !project.source().has_features(split, id)) continue;
      const auto found = shape_of(project.source().features(split, id, {}));
      const auto& predicate = project.schema()[id].name;
      if (!input && convolves && !is_flat(found) && found.width <= 4 && found.channels > 4) {
        throw InputError(declared.where,
                         "the features of {} have the shape {}, which seems to end with the channels; move them to the "
                         "front, or declare this shape as the network's input",
                         predicate, shape_text(found));
      }
      if (!input) input = found;
      if (fits(found, *input)) continue;
      throw InputError(declared.where, "the network '{}' takes {} features, but {} has {} in the {} split{}", network,
                       shape_text(*input), predicate, shape_text(found), name(split),
                       is_flat(found) ? "" : "; the axes are channels, height and width");
    }
  }
  return input;
}

/// The share of a predicate's features that are stored, going by the first row. It only sizes the network's calls.
double density_of(data::Source& source, PredicateId id) {
  for (const auto split : data::kSplits) {
    if (!source.has_features(split, id) || source.features(split, id, {}).storage != data::Features::Storage::sparse) {
      continue;
    }
    const auto first = source.features(split, id, std::array<std::uint32_t, 1>{0});
    return static_cast<double>(first.values.size()) / static_cast<double>(first.width());
  }
  return 1;
}

/// The network that the model file declares for a predicate, sized for its features.
neural::Network declared_network(const Project& project, PredicateId id) {
  const auto& predicate = project.schema()[id];
  const auto& config = project.config()[id];
  if (config.network.empty()) {
    throw InputError(config.where,
                     "{} names no network; declare one under 'networks', or run its Python model through "
                     "the deephinge Python package",
                     predicate.name);
  }
  auto spec = project.config().networks.at(config.network).spec;
  const auto& where = project.config().networks.at(config.network).where;
  if (spec.layers.empty()) {
    throw InputError(where, "the network '{}' is external; give it through the deephinge Python package",
                     config.network);
  }
  const auto input = input_of(project, config.network);
  if (!input) {
    throw InputError(config.where, "the deep predicate {} has no features; list them, or give a dataset with --data",
                     predicate.name);
  }
  using Kind = neural::LayerSpec::Kind;
  if (spec.layers.back().kind != Kind::softmax && spec.layers.back().kind != Kind::sigmoid) {
    throw InputError(where, "the network '{}' must end in softmax or sigmoid, because atoms lie from 0 to 1",
                     config.network);
  }
  if (!project.settings(Phase::learn).dropout) {
    for (auto& layer : spec.layers) layer.rate = 0;
  }
  neural::Network network(spec, *input);
  if (network.outputs() != predicate.classes) {
    throw InputError(where, "the network '{}' has {} outputs, but {} has {} classes", config.network, network.outputs(),
                     predicate.name, predicate.classes);
  }
  return network;
}

}  // namespace

neural::Shape shape_of(const data::Features& features) {
  const auto& shape = features.shape;
  if (shape.size() == 1) return {shape[0], 1, 1};
  return {shape.size() == 2 ? 1 : shape[0], shape[shape.size() - 2], shape.back()};
}

Project::Project(Config config, Overrides overrides, const std::filesystem::path& dataset, const Context& context,
                 const NetworkFactory& foreign, std::optional<Phase> only)
    : Project(
          std::move(config), std::move(overrides),
          [&](const Config& kept) {
            return dataset.empty() ? listed_data(kept, context.warn, {}, only)
                                   : data::open_dataset(dataset, kept.schema);
          },
          context, foreign) {
  dataset_ = dataset;
}

Project::Project(Config config, Overrides overrides, const SourceFactory& source, const Context& context,
                 const NetworkFactory& foreign)
    : config_(std::make_unique<Config>(std::move(config))), overrides_(std::move(overrides)), warn_(context.warn) {
  for (const auto phase : kPhases) {
    settings_[index(phase)] = resolve_settings(*config_, phase, overrides_, context.warn);
    resolve_evaluators(*config_, phase, context.warn);
  }
  source_ = source(*config_);
  for (const auto id : schema().ids()) {
    if (!schema()[id].deep()) continue;
    auto network = foreign ? foreign(*this, id) : nullptr;
    if (!network) network = learn::native_network(declared_network(*this, id), density_of(*source_, id));
    const auto& declared = (*config_)[id].network;
    const auto& name = declared.empty() ? schema()[id].name : declared;
    networks_.attach(id, name, network);
    if (networks_.of(id).network->parameter_count() != network->parameter_count()) {
      throw InputError((*config_)[id].where, "the predicates that share the network '{}' need features of one shape",
                       name);
    }
  }
}

bool Project::uses_learned_rules(Phase phase, bool learned) const {
  return (learned || !settings(Phase::learn).start_from.empty()) &&
         (phase != Phase::infer || !settings(phase).clear_rules);
}

std::size_t Project::learned_rules(Phase phase, bool learned) const {
  return uses_learned_rules(phase, learned) ? rules(Phase::learn).size() : 0;
}

std::vector<rules::Rule> Project::rules(Phase phase, bool learned) const {
  std::vector<rules::Rule> all;
  if (phase != Phase::learn && uses_learned_rules(phase, learned)) {
    all = rules(Phase::learn);
  } else if (phase != Phase::infer || !settings(phase).clear_rules) {
    all = config_->common.rules;
  }
  std::ranges::copy(config()[phase].rules, std::back_inserter(all));
  rules::drop_repeated_rules(all, warn_);
  return all;
}

ground::Options Project::grounding_options(Phase phase, std::span<const rules::Rule> rules,
                                           const Context& context) const {
  return {.skip_missing_targets = !settings(phase).require_targets,
          .memory_limit = static_cast<std::size_t>(settings(phase).memory_limit * 0x1p30),
          .progress = [rules, &context](const ground::Progress& progress) {
            const std::size_t rule = index(progress.rule);
            context.report({"grounding",
                            (static_cast<double>(rule) + progress.fraction) / static_cast<double>(rules.size()),
                            fmt::format("rule {} of {} ({}), {} ground rules", rule + 1, rules.size(),
                                        rules[rule].where.text(), progress.rows)});
          }};
}

learn::Shard Project::load(Phase phase, data::Split split, std::span<const rules::Rule> rules,
                           learn::ShardOptions options, const Context& context) const {
  options.warn = context.warn_here;
  options.rows_per_call = networks_.rows_per_call();
  // A batch of one block leaves all examples with the root.
  if (networks_.root_only()) options.block = UINT32_MAX;
  options.grounding = grounding_options(phase, rules, context);
  return learn::load_shard(*source_, split, schema(), rules, options, context.group);
}

}  // namespace deephinge::project
