// The data that a model file lists, as a source without examples.
#include <algorithm>

#include "deephinge/project/load_facts.hpp"
#include "deephinge/project/project.hpp"

namespace deephinge::project {
namespace {

Phase phase_of(data::Split split) { return kPhases[index(split)]; }

class ListedData final : public data::Source {
 public:
  ListedData(const Config& config, Warn warn) : config_(config), warn_(std::move(warn)) {
    require_listed_files(config);
  }

  const data::Symbols& symbols() const override { return symbols_; }
  bool has(data::Split split) const override { return split == data::Split::train || config_.runs(phase_of(split)); }

  data::Facts shared(data::Split split) override {
    auto facts = load_facts(config_, phase_of(split), symbols_, warn_);
    auto& truth = truth_[index(split)].emplace(config_.schema);
    for (const auto id : config_.schema.ids())
      truth.at(id, data::Partition::truth) = facts.at(id, data::Partition::truth);
    return facts;
  }

  data::Table table(data::Split split, PredicateId predicate, data::Partition partition) override {
    const auto& truth = truth_[index(split)];
    return (truth && partition == data::Partition::truth ? *truth : shared(split)).at(predicate, partition);
  }

  bool has_features(data::Split /*split*/, PredicateId /*predicate*/) override { return false; }

  data::Features features(data::Split /*split*/, PredicateId predicate,
                          std::span<const std::uint32_t> /*rows*/) override {
    throw InputError(config_[predicate].where, "{} is a deep predicate without features; give a dataset with --data",
                     config_.schema[predicate].name);
  }

  Location locate(data::Split split, PredicateId predicate, data::Partition partition, std::size_t row) override {
    return project::locate(config_, phase_of(split), predicate, partition, row);
  }

 private:
  const Config& config_;
  Warn warn_;
  data::Symbols symbols_;
  std::array<std::optional<data::Facts>, data::kSplits.size()>
      truth_;  ///< Kept, so that evaluation reads no file again.
};

}  // namespace

data::Split split_of(Phase phase) { return data::kSplits[index(phase)]; }

std::unique_ptr<data::Source> listed_data(const Config& config, const Warn& warn) {
  return std::make_unique<ListedData>(config, warn);
}

}  // namespace deephinge::project
