// The data that a model file lists and that a program gives, as a source without examples.
#include <algorithm>

#include "deephinge/project/given_data.hpp"
#include "deephinge/project/load_facts.hpp"
#include "deephinge/project/project.hpp"
#include "entities.hpp"
#include "listed_features.hpp"

namespace deephinge::project {
namespace {

using data::Partition;

class ListedData final : public data::Source {
 public:
  ListedData(const Config& config, Warn warn, GivenData given, std::optional<Phase> only)
      : config_(config), warn_(std::move(warn)), given_(std::move(given)) {
    require_listed_files(config, only);
    add_listed_features(config, only, given_, warn_);
  }

  const data::Symbols& symbols() const override { return given_.symbols; }
  bool has(data::Split split) const override {
    return split == data::Split::train || config_.runs(phase_of(split)) || given_.splits[index(split)].facts;
  }

  data::Facts shared(data::Split split) override {
    auto facts = load_facts(config_, phase_of(split), given_.symbols, warn_);
    if (const auto& given = given_[split].facts) facts = with_given(split, *given, facts);
    auto& kept = kept_[index(split)].emplace(config_.schema);
    for (const auto id : config_.schema.ids()) {
      kept.at(id, Partition::truth) = facts.at(id, Partition::truth);
      if (!config_.schema[id].deep()) continue;
      const auto locate_target = [&](std::size_t row) { return locate(split, id, Partition::targets, row); };
      kept.at(id, Partition::entities) = facts.at(id, Partition::entities) = find_entities(
          {config_, phase_of(split), id, facts, features_of(split, id), given_.symbols, locate_target, warn_});
    }
    for (const auto id : config_.schema.ids()) {
      if (config_.schema[id].deep()) facts.at(id, Partition::targets) = {.arity = config_.schema[id].arity()};
    }
    return facts;
  }

  data::Table table(data::Split split, PredicateId predicate, Partition partition, data::Part part) override {
    if (part.number > 0) return data::Facts(config_.schema).at(predicate, partition);
    const auto& kept = kept_[index(split)];
    if (kept && (partition == Partition::truth || partition == Partition::entities)) {
      return kept->at(predicate, partition);
    }
    return std::move(shared(split).at(predicate, partition));
  }

  bool has_features(data::Split split, PredicateId predicate) override {
    return features_of(split, predicate) != nullptr;
  }

  data::Features features(data::Split split, PredicateId predicate, std::span<const std::uint32_t> rows) override {
    if (const auto* found = features_of(split, predicate)) return found->features.select(rows);
    throw InputError(config_[predicate].where, "{} has no features in the {} phase; list them, or give a dataset",
                     config_.schema[predicate].name, name(phase_of(split)));
  }

  Location locate(data::Split split, PredicateId predicate, Partition partition, std::size_t row) override {
    if (partition == Partition::entities) return config_[predicate].where;
    const auto& given = given_[split].facts;
    const std::size_t given_rows = given ? given->at(predicate, partition).size() : 0;
    if (row >= given_rows) return project::locate(config_, phase_of(split), predicate, partition, row - given_rows);
    return {fmt::format("{} of {}, row {}", name(partition), config_.schema[predicate].name, row)};
  }

 private:
  const data::EntityFeatures* features_of(data::Split split, PredicateId predicate) {
    const auto& features = given_[split].features;
    const auto found = features.find(predicate);
    return found == features.end() ? nullptr : found->second.get();
  }

  data::Facts with_given(data::Split split, data::Facts facts, const data::Facts& listed) {
    for (const auto id : config_.schema.ids()) {
      for (const auto partition : {Partition::observations, Partition::truth}) {
        const auto& table = facts.at(id, partition);
        const auto bad = std::ranges::find_if_not(table.values, [](double value) { return value >= 0 && value <= 1; });
        if (bad == table.values.end()) continue;
        const std::size_t row = bad - table.values.begin();
        throw InputError(locate(split, id, partition, row), "{} needs a value from 0 to 1; found {}",
                         data::atom_text(config_.schema[id].name, table[row], given_.symbols), *bad);
      }
    }
    facts.append(listed);
    for (const auto id : config_.schema.ids()) {
      require_distinct_truth(config_.schema[id], facts.at(id, Partition::truth), given_.symbols,
                             [&](std::size_t row) { return locate(split, id, Partition::truth, row); });
    }
    return facts;
  }

  const Config& config_;
  Warn warn_;
  GivenData given_;  ///< With the listed symbols and features added.
  /// Truth and entities, so that evaluation reads no file again.
  std::array<std::optional<data::Facts>, data::kSplits.size()> kept_;
};

}  // namespace

std::unique_ptr<data::Source> listed_data(const Config& config, const Warn& warn, GivenData given,
                                          std::optional<Phase> only) {
  return std::make_unique<ListedData>(config, warn, std::move(given), only);
}

}  // namespace deephinge::project
