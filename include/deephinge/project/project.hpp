// A model with its data: all that training and inference start from.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "deephinge/data/source.hpp"
#include "deephinge/learn/networks.hpp"
#include "deephinge/learn/shard.hpp"
#include "deephinge/project/context.hpp"
#include "deephinge/project/settings.hpp"

namespace deephinge::project {

/// Each phase has its own data, which is one split.
inline data::Split split_of(Phase phase) { return data::kSplits[index(phase)]; }
inline Phase phase_of(data::Split split) { return kPhases[index(split)]; }

/// A row of features, as a network takes it.
neural::Shape shape_of(const data::Features& features);

class Project {
 public:
  /// Gives a deep predicate a network that the model file does not declare, or nothing to use the declared one.
  using NetworkFactory = std::function<std::shared_ptr<learn::Network>(const Project&, PredicateId)>;
  using SourceFactory = std::function<std::unique_ptr<data::Source>(const Config&)>;

  /// `config` must have been read with the overrides' options. Without a dataset, the data is what the config lists,
  /// for all phases or `only` one.
  Project(Config config, Overrides overrides, const std::filesystem::path& dataset, const Context& context,
          const NetworkFactory& foreign = {}, std::optional<Phase> only = {});
  Project(Config config, Overrides overrides, const SourceFactory& source, const Context& context,
          const NetworkFactory& foreign = {});

  const Config& config() const { return *config_; }
  const rules::Schema& schema() const { return config_->schema; }
  const Overrides& overrides() const { return overrides_; }
  const std::filesystem::path& dataset() const { return dataset_; }
  const Settings& settings(Phase phase) const { return settings_[index(phase)]; }
  data::Source& source() const { return *source_; }
  const learn::Networks& networks() const { return networks_; }

  /// The common rules and the phase's own. After learning, here or in the run that the project starts from, the learned
  /// rules stand for the common ones.
  std::vector<rules::Rule> rules(Phase phase, bool learned = false) const;
  /// How many of those, the first, have learned weights.
  std::size_t learned_rules(Phase phase, bool learned) const;

  /// The phase's settings for grounding these rules, with progress for the context. Both must outlive the result.
  ground::Options grounding_options(Phase phase, std::span<const rules::Rule> rules, const Context& context) const;

  /// Collective. `options` gains the phase's settings for grounding, and the context's messages.
  learn::Shard load(Phase phase, data::Split split, std::span<const rules::Rule> rules, learn::ShardOptions options,
                    const Context& context) const;

 private:
  bool uses_learned_rules(Phase phase, bool learned) const;

  std::unique_ptr<const Config> config_;
  Overrides overrides_;
  std::filesystem::path dataset_;
  std::array<Settings, kPhases.size()> settings_;
  std::unique_ptr<data::Source> source_;
  learn::Networks networks_;
  Warn warn_;
};

}  // namespace deephinge::project
