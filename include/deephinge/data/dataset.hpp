// Datasets in HDF5: shared facts, examples and features for each split. docs/formats.md gives the layout.
#pragma once

#include <filesystem>
#include <memory>

#include "deephinge/data/hdf5.hpp"
#include "deephinge/data/source.hpp"

namespace deephinge::data {

inline constexpr std::string_view kDatasetFormat = "deephinge-dataset";
inline constexpr std::int64_t kDatasetVersion = 1;

/// Reads the predicates of `schema`, each of which the dataset must have, and ignores any others.
std::unique_ptr<Source> open_dataset(const std::filesystem::path& path, const rules::Schema& schema);

/// Writes a dataset piece by piece. The file appears, whole, at commit().
class DatasetWriter {
 public:
  DatasetWriter(const std::filesystem::path& path, rules::Schema schema);

  /// Once for each split.
  void write_shared(Split split, const Facts& facts);
  /// Adds examples to a split. Without `costs`, an example's cost is its number of targets and entities.
  void add_examples(Split split, const Examples& examples, std::span<const float> costs = {});
  /// Adds rows to a deep predicate's features in a split.
  void add_features(Split split, PredicateId predicate, const Features& features);

  void commit(const Symbols& symbols);

 private:
  void add_table(const std::string& group, Partition partition, const Table& table);
  std::size_t rows_of(const std::string& array) const;

  Hdf5File file_;
  rules::Schema schema_;
};

}  // namespace deephinge::data
