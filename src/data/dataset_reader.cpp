#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dataset_paths.hpp"
#include "deephinge/base/suggest.hpp"
#include "deephinge/data/dataset.hpp"
#include "stored_features.hpp"

namespace deephinge::data {
namespace {

class DatasetReader final : public Source {
 public:
  DatasetReader(const std::filesystem::path& path, rules::Schema schema)
      : file_(Hdf5File::open(path, kDatasetFormat, kDatasetVersion)), schema_(std::move(schema)) {
    check_splits();
    read_symbols();
    match_predicates();
  }

  const Symbols& symbols() const override { return symbols_; }
  bool has(Split split) const override { return file_.has(paths::of(split)); }

  Facts shared(Split split) override {
    Facts facts(schema_);
    for (std::size_t slot = 0; slot < facts.tables().size(); ++slot) {
      const auto group = group_of(split, paths::kShared, slot);
      read_rows(group, slot, 0, rows_in(group), facts.tables()[slot]);
    }
    return facts;
  }

  std::vector<float> costs(Split split) override {
    const bool stored = file_.has(paths::costs(split));
    auto costs = stored ? file_.read<float>(paths::costs(split)) : std::vector<float>();
    if (!std::ranges::all_of(costs, [](float cost) { return std::isfinite(cost); })) {
      refuse(paths::costs(split), "must be finite");
    }
    bool counted = stored;
    for (std::size_t slot = 0; slot < schema_.size() * kPartitions.size(); ++slot) {
      const auto group = group_of(split, paths::kExamples, slot);
      if (!file_.has(group)) continue;
      const std::size_t entries = file_.rows(group + "/offsets");
      if (!std::exchange(counted, true) && entries > 0) costs.resize(entries - 1, 1);
      if (entries != costs.size() + 1) {
        refuse(group, fmt::format("needs {} offsets; it has {}", costs.size() + 1, entries));
      }
      std::array<std::uint64_t, 2> ends{};
      file_.read(group + "/offsets", 0, std::span(&ends[0], 1));
      file_.read(group + "/offsets", entries - 1, std::span(&ends[1], 1));
      if (ends[0] != 0 || ends[1] != rows_in(group)) refuse(group, "needs offsets from 0 to its number of rows");
    }
    return costs;
  }

  std::size_t example_rows(Split split, PredicateId predicate, Partition partition) override {
    return rows_in(group_of(split, paths::kExamples, Facts::slot(predicate, partition)));
  }

  Examples examples(Split split, std::size_t begin, std::size_t end, const std::vector<bool>& wanted) override {
    Examples examples(schema_);
    for (std::size_t slot = 0; slot < examples.offsets.size(); ++slot) {
      const auto group = group_of(split, paths::kExamples, slot);
      examples.offsets[slot].resize(end - begin + 1);
      if ((!wanted.empty() && !wanted[slot]) || !file_.has(group)) continue;
      auto [first, offsets] = read_offsets(file_, group + "/offsets", begin, end, rows_in(group));
      read_rows(group, slot, first, offsets.back(), examples.facts.tables()[slot]);
      examples.offsets[slot] = std::move(offsets);
    }
    return examples;
  }

  Table table(Split split, PredicateId predicate, Partition partition, Part part) override {
    const std::size_t slot = Facts::slot(predicate, partition);
    Table all = Facts(schema_).at(predicate, partition);
    for (const char* section : {paths::kShared, paths::kExamples}) {
      const auto group = group_of(split, section, slot);
      const auto start = [&](std::size_t number) { return rows_in(group) * number / part.of; };
      Table rows{.arity = all.arity};
      read_rows(group, slot, start(part.number), start(part.number + 1) - start(part.number), rows);
      rows.append(all);
      all = std::move(rows);
    }
    return all;
  }

  bool has_features(Split split, PredicateId predicate) override { return file_.has(features_of(split, predicate)); }

  Features features(Split split, PredicateId predicate, std::span<const std::uint32_t> rows) override {
    const auto path = features_of(split, predicate);
    if (!file_.has(path)) refuse(path, "is missing: a deep predicate needs features");
    return read_stored_features(file_, path, rows);
  }

  Location locate(Split split, PredicateId predicate, Partition partition, std::size_t row) override {
    const std::size_t slot = Facts::slot(predicate, partition);
    const std::size_t shared_rows = rows_in(group_of(split, paths::kShared, slot));
    const bool shared = row < shared_rows;
    return {fmt::format("{}:{}[{}]", file_.path().string(),
                        group_of(split, shared ? paths::kShared : paths::kExamples, slot),
                        shared ? row : row - shared_rows)};
  }

 private:
  [[noreturn]] void refuse(const std::string& part, std::string_view fault) const {
    throw InputError("{}: {} {}", file_.path().string(), part, fault);
  }

  /// A stored symbol may repeat another or spell a number, so its constant need not be the one that stands for it.
  void read_symbols() {
    if (!file_.has(paths::kSymbols)) return;
    for (const auto& text : file_.read_texts(paths::kSymbols)) {
      if (text.find_first_of("\t\r\n") != std::string::npos) {
        refuse(paths::kSymbols, "has a tab or a line end in an id");
      }
      constants_.push_back(symbols_.intern(text));
    }
  }

  void match_predicates() {
    auto stored = file_.has(paths::kPredicates) ? file_.read_texts(paths::kPredicates) : std::vector<std::string>();
    for (const auto split : kSplits) {
      for (const char* section : {paths::kShared, paths::kExamples}) {
        for (const auto& predicate : file_.list(paths::section(split, section))) {
          stored.push_back(predicate);
          check_partitions(paths::section(split, section) + '/' + predicate);
        }
      }
    }
    names_.resize(schema_.size());
    for (const auto& name : stored) {
      const auto predicate = schema_.find(name);
      if (!predicate) continue;
      auto& known = names_[index(*predicate)];
      if (!known.empty() && known != name) refuse(name, "is also spelt " + known);
      known = name;
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto& wanted = schema_.predicates[i].name;
      if (!names_[i].empty()) continue;
      throw InputError("{}: the model has a predicate {}, but this dataset does not{}", file_.path().string(), wanted,
                       did_you_mean(wanted, stored));
    }
  }

  /// A misspelt name would otherwise read as an optional part that was left out.
  void require_names(const std::string& group, const std::vector<std::string>& known) const {
    for (const auto& found : file_.list(group)) {
      if (std::ranges::count(known, found) > 0) continue;
      refuse(fmt::format("{}/{}", group, found), fmt::format("is none of {}", fmt::join(known, ", ")));
    }
  }

  void check_splits() const {
    for (const auto split : kSplits) {
      require_names(paths::of(split), {paths::kShared, paths::kExamples, paths::kFeatures, "costs"});
    }
    for (const auto& found : file_.list("/")) {
      if (std::ranges::any_of(kSplits, [&](Split split) { return found == name(split); }) ||
          !file_.is_group('/' + found)) {
        continue;
      }
      if (file_.has(fmt::format("/{}/{}", found, paths::kShared)) ||
          file_.has(fmt::format("/{}/{}", found, paths::kExamples))) {
        refuse('/' + found, "holds facts, but is none of train, validation, test");
      }
    }
  }

  void check_partitions(const std::string& group) const {
    std::vector<std::string> names;
    for (const auto partition : kPartitions) {
      require_names(group + '/' + names.emplace_back(name(partition)), {"arguments", "values", "offsets"});
    }
    require_names(group, names);
  }

  std::string group_of(Split split, const char* section, std::size_t slot) const {
    return fmt::format("{}/{}/{}", paths::section(split, section), names_[index(Facts::predicate_of(slot))],
                       name(Facts::partition_of(slot)));
  }

  std::string features_of(Split split, PredicateId predicate) const {
    return paths::section(split, paths::kFeatures) + '/' + names_[index(predicate)];
  }

  std::size_t rows_in(const std::string& group) const {
    if (!file_.has(group)) return 0;
    return file_.rows(group + (file_.has(group + "/arguments") ? "/arguments" : "/values"));
  }

  void read_rows(const std::string& group, std::size_t slot, std::size_t begin, std::size_t count, Table& table) const {
    if (count == 0) return;
    const auto& predicate = schema_[Facts::predicate_of(slot)];
    const auto partition = Facts::partition_of(slot);
    if (predicate.deep() ? partition == Partition::targets : partition == Partition::entities) {
      refuse(group, fmt::format("does not fit the model, where {} is {} deep predicate", predicate.name,
                                predicate.deep() ? "a" : "not a"));
    }
    if (table.arity > 0) {
      const auto extent = file_.extent(group + "/arguments");
      if (extent.size() > 2 || (extent.size() == 2 ? extent[1] : 1) != table.arity) {
        refuse(group + "/arguments", fmt::format("needs {} columns for the model's {}", table.arity, predicate.name));
      }
    }
    table.arguments.resize(count * table.arity);
    file_.read(group + "/arguments", begin, std::span(table.arguments));
    for (auto& constant : table.arguments) {
      if (constant >= Constant{0}) continue;
      const std::size_t symbol = -1 - static_cast<std::int32_t>(constant);
      if (symbol >= constants_.size()) refuse(group, fmt::format("refers to symbol {}, which is missing", symbol));
      constant = constants_[symbol];
    }
    table.values.assign(count, 1);
    if (partition == Partition::entities || file_.has(group + "/values")) read_values(group, partition, begin, table);
  }

  void read_values(const std::string& group, Partition partition, std::size_t begin, Table& table) const {
    if (file_.extent(group + "/values") != Extent{rows_in(group)}) refuse(group, "needs one value for each row");
    file_.read(group + "/values", begin, std::span(table.values));
    const bool rows = partition == Partition::entities;
    const auto bad = std::ranges::find_if_not(table.values, [&](double value) {
      return value >= 0 && (rows ? value < 0x1p32 && value == std::floor(value) : value <= 1);
    });
    if (bad == table.values.end()) return;
    refuse(fmt::format("{}/values[{}]", group, begin + (bad - table.values.begin())),
           fmt::format("is {}; it must be {}", *bad, rows ? "a row of the features" : "from 0 to 1"));
  }

  Hdf5File file_;
  rules::Schema schema_;
  Symbols symbols_;
  std::vector<Constant> constants_;  ///< Of the stored symbols.
  std::vector<std::string> names_;   ///< Each predicate's name as the file spells it.
};

}  // namespace

std::unique_ptr<Source> open_dataset(const std::filesystem::path& path, const rules::Schema& schema) {
  return std::make_unique<DatasetReader>(path, schema);
}

}  // namespace deephinge::data
