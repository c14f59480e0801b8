#include <algorithm>

#include "dataset_paths.hpp"
#include "deephinge/data/dataset.hpp"

namespace deephinge::data {
namespace {

std::string table_group(Split split, const char* section, const rules::Schema& schema, std::size_t slot) {
  return fmt::format("{}/{}/{}", paths::section(split, section), schema[Facts::predicate_of(slot)].name,
                     name(Facts::partition_of(slot)));
}

}  // namespace

DatasetWriter::DatasetWriter(const std::filesystem::path& path, rules::Schema schema)
    : file_(Hdf5File::create(path, kDatasetFormat, kDatasetVersion)), schema_(std::move(schema)) {}

std::size_t DatasetWriter::rows_of(const std::string& array) const { return file_.has(array) ? file_.rows(array) : 0; }

void DatasetWriter::add_table(const std::string& group, Partition partition, const Table& table) {
  if (table.arity > 0) file_.append(group + "/arguments", table.arguments, {table.arity});
  if (partition != Partition::targets) file_.append(group + "/values", table.values);
}

void DatasetWriter::write_shared(Split split, const Facts& facts) {
  file_.make_group(paths::of(split));
  for (std::size_t slot = 0; slot < facts.tables().size(); ++slot) {
    const Table& table = facts.tables()[slot];
    if (!table.empty()) add_table(table_group(split, paths::kShared, schema_, slot), Facts::partition_of(slot), table);
  }
}

void DatasetWriter::add_examples(Split split, const Examples& examples, std::span<const float> costs) {
  const std::size_t earlier = rows_of(paths::costs(split));
  std::vector<float> sizes(examples.size());
  for (std::size_t slot = 0; slot < examples.offsets.size(); ++slot) {
    const Table& table = examples.facts.tables()[slot];
    const auto partition = Facts::partition_of(slot);
    const auto group = table_group(split, paths::kExamples, schema_, slot);
    const bool started = file_.has(group);
    if (!started && table.empty()) continue;

    const std::uint64_t base = rows_of(group + (table.arity > 0 ? "/arguments" : "/values"));
    std::vector<std::uint64_t> offsets(started ? 0 : earlier + 1, 0);
    const bool costly = partition == Partition::targets || partition == Partition::entities;
    for (std::size_t example = 0; example < examples.size(); ++example) {
      const auto* range = &examples.offsets[slot][example];
      offsets.push_back(base + range[1]);
      if (costly) sizes[example] += static_cast<float>(range[1] - range[0]);
    }
    file_.append(group + "/offsets", offsets);
    add_table(group, partition, table);
  }
  file_.append(paths::costs(split), costs.empty() ? std::span<const float>(sizes) : costs);
}

void DatasetWriter::add_features(Split split, PredicateId predicate, const Features& features) {
  const auto path = paths::section(split, paths::kFeatures) + '/' + schema_[predicate].name;
  const bool started = file_.has(path);
  if (features.storage == Features::Storage::floats) {
    file_.append(path, features.values, features.shape);
  } else if (features.storage == Features::Storage::bytes) {
    file_.append(path, features.bytes, features.shape);
    if (!started) file_.set_attribute(path, "scale", features.scale);
  } else {
    std::vector<std::uint64_t> starts(features.starts.begin() + (started ? 1 : 0), features.starts.end());
    const std::uint64_t base = rows_of(path + "/values");
    for (auto& start : starts) start += base;
    file_.append(path + "/starts", starts);
    file_.append(path + "/columns", features.columns);
    file_.append(path + "/values", features.values);
    if (!started) file_.set_attribute(path, "width", static_cast<double>(features.width()));
  }
}

void DatasetWriter::commit(const Symbols& symbols) {
  std::vector<std::string> names;
  std::ranges::transform(schema_.predicates, std::back_inserter(names), &rules::Predicate::name);
  file_.write_texts(paths::kPredicates, names);
  file_.write_texts(paths::kSymbols, std::vector(symbols.table().begin(), symbols.table().end()));
  file_.commit();
}

}  // namespace deephinge::data
