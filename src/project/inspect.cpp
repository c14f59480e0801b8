#include "deephinge/project/inspect.hpp"

#include <algorithm>

#include "deephinge/base/text.hpp"
#include "deephinge/data/dataset.hpp"
#include "deephinge/learn/find_examples.hpp"
#include "deephinge/learn/rule_weights.hpp"
#include "fit_by_search.hpp"

namespace deephinge::project {
namespace {

class UnloadedNetwork final : public learn::Network {
 public:
  const std::vector<neural::Tensor>& tensors() const override { return none_; }
  void initialise(std::span<float> /*parameters*/, std::uint64_t /*key*/) override {}
  std::optional<std::size_t> rows_per_call() const override { return {}; }
  void forward(std::span<const float> /*parameters*/, const data::Features& /*features*/,
               const neural::Noise& /*noise*/, learn::Pass& /*pass*/) override {
    refuse();
  }
  void backward(std::span<const float> /*parameters*/, learn::Pass& /*pass*/, std::span<float> /*gradient*/) override {
    refuse();
  }

 private:
  static void refuse() { throw std::logic_error("this project was opened without its networks"); }

  std::vector<neural::Tensor> none_;
};

/// Listed data always has a training split, which counts only if the model asks for training.
bool learns(const Project& project) {
  const auto& config = project.config();
  if (!project.dataset().empty()) return project.source().has(data::Split::train);
  return config.runs(Phase::learn) || config.training;
}

bool lists_training_truth(const Config& config) {
  return std::ranges::any_of(config.predicates, [](const PredicateConfig& predicate) {
    return std::ranges::any_of(predicate.sources, [](const DataSource& source) {
      return source.partition == data::Partition::truth && source.seen_in(Phase::learn);
    });
  });
}

/// The phases that would run, with a training split if `training`.
std::vector<Phase> phases_of(const Project& project, bool training) {
  std::vector<Phase> phases;
  std::ranges::copy_if(kPhases, std::back_inserter(phases), [&](Phase phase) {
    return phase == Phase::learn ? training : project.source().has(split_of(phase));
  });
  return phases;
}

PhaseCheck check_phase(const Project& project, Phase phase, const Context& context) {
  const auto rules = project.rules(phase, learns(project));
  const auto& training = project.settings(Phase::learn).training;
  learn::ShardOptions options;
  if (phase == Phase::learn) {
    learn::starting_weights(rules, learn::written_weights(rules), training.weights);
    options = learn::training_shard_options(training);
  }
  options.truth = true;
  options.map_problems = options.latent_problems = false;
  auto shard = project.load(phase, split_of(phase), rules, options, context);
  if (phase == Phase::learn) require_trainable(project, shard, context);
  std::int64_t targets = 0;
  for (const auto& example : shard.examples) targets += example.structure().program.variables;
  context.group.sum(std::span(&targets, 1));
  return {phase, static_cast<std::size_t>(targets), shard.independent_examples, rules, std::move(shard.rows_per_rule)};
}

/// Stores the feature rows that the entities use, and gives the entities their new numbers.
void store_features(data::Source& source, data::Split split, PredicateId predicate, data::Table& entities,
                    data::DatasetWriter& writer) {
  std::vector<std::uint32_t> used(entities.values.begin(), entities.values.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  writer.add_features(split, predicate, source.features(split, predicate, used));
  for (auto& row : entities.values) {
    row = static_cast<double>(std::ranges::lower_bound(used, static_cast<std::uint32_t>(row)) - used.begin());
  }
}

std::size_t import_phase(const Project& project, Phase phase, data::DatasetWriter& writer, const Context& context) {
  const auto split = split_of(phase);
  const auto rules = project.rules(phase, learns(project));
  auto [shared, examples, costs] = learn::find_examples(project.source(), split, project.schema(), rules,
                                                        project.grounding_options(phase, rules, context), context.warn);
  for (const auto id : project.schema().ids()) {
    auto& entities = examples.facts.at(id, data::Partition::entities);
    if (!entities.empty()) store_features(project.source(), split, id, entities, writer);
  }
  // One example has nothing to gain from being declared.
  if (costs.size() <= 1) shared.append(examples.facts);
  writer.write_shared(split, shared);
  if (costs.size() > 1) writer.add_examples(split, examples, costs);
  return costs.size();
}

}  // namespace

Project open_without_networks(ModelRequest request, const Context& context) {
  request.foreign = [](const Project& project, PredicateId id) -> std::shared_ptr<learn::Network> {
    const auto& networks = project.config().networks;
    const auto declared = networks.find(project.config()[id].network);
    const bool native = declared != networks.end() && !declared->second.spec.layers.empty();
    return native ? nullptr : std::make_shared<UnloadedNetwork>();
  };
  return std::move(open_model(request, context).project);
}

std::vector<PhaseCheck> check(const Project& project, const Context& context) {
  std::vector<PhaseCheck> checks;
  for (const auto phase : phases_of(project, learns(project))) checks.push_back(check_phase(project, phase, context));
  if (!learns(project)) return checks;
  if (project.settings(Phase::learn).search.kind == learn::SearchKind::none) {
    load_validator(project, context);
  } else {
    require_searchable(project, context);
  }
  return checks;
}

std::vector<PhaseCheck> check(const ModelRequest& model, const Context& context) {
  const auto project = open_without_networks(model, context);
  if (!is_trained_model(model.model)) initial_parameters(project);
  return check(project, context);
}

std::string check_text(std::span<const PhaseCheck> phases) {
  std::string text;
  for (const auto& [phase, targets, examples, rules, ground_rules] : phases) {
    std::size_t total = 0;
    for (const auto count : ground_rules) total += count;
    text += fmt::format("{}{}: {} ground rules, {} targets, {}\n", text.empty() ? "" : "\n", name(phase), total,
                        targets, counted(examples, "independent example"));
    for (std::size_t r = 0; r < rules.size(); ++r) {
      text += fmt::format("{:>12}  {}\n", ground_rules[r], rules[r].with_weight(rules[r].weight.value_or(0)));
    }
  }
  return text;
}

std::vector<ImportedSplit> import_dataset(const Project& project, const std::filesystem::path& path,
                                          const Context& context) {
  data::DatasetWriter writer(path, project.schema());
  std::vector<ImportedSplit> splits;
  const bool training = learns(project) || (project.dataset().empty() && lists_training_truth(project.config()));
  for (const auto phase : phases_of(project, training)) {
    splits.push_back({split_of(phase), import_phase(project, phase, writer, context)});
  }
  writer.commit(project.source().symbols());
  return splits;
}

}  // namespace deephinge::project
