// Where a model's data comes from: a dataset file, a project's text files, or a program's own tables.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"
#include "deephinge/data/features.hpp"

namespace deephinge::data {

enum class Split { train, validation, test };
inline constexpr std::array kSplits{Split::train, Split::validation, Split::test};
const char* name(Split split);

/// The facts of several examples, one example after another in each table.
struct Examples {
  Examples() = default;
  explicit Examples(const rules::Schema& schema)
      : facts(schema), offsets(facts.tables().size(), std::vector<std::uint64_t>{0}) {}

  Facts facts;
  /// For each of the facts' tables: example e has the rows from offsets[e] to offsets[e + 1].
  std::vector<std::vector<std::uint64_t>> offsets;

  std::size_t size() const { return offsets.empty() ? 0 : offsets.front().size() - 1; }
  /// Makes an example of the rows added since the last one.
  void end_example();
};

struct Part {
  std::size_t number = 0;
  std::size_t of = 1;
};

/// Facts are laid out by the schema that the source was made with. A deep predicate has entities, never targets.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Symbols& symbols() const = 0;
  virtual bool has(Split split) const = 0;

  /// The facts that belong to no one example. A source that has no examples keeps all its facts here.
  virtual Facts shared(Split split) = 0;

  /// The relative work of each example, and so their number.
  virtual std::vector<float> costs(Split /*split*/) { return {}; }
  /// How many rows all examples together have in a table.
  virtual std::size_t example_rows(Split /*split*/, PredicateId /*predicate*/, Partition /*partition*/) { return 0; }
  /// Examples `begin` to `end`, with rows only in the tables whose slots are marked in `wanted`, if that is not empty.
  virtual Examples examples(Split /*split*/, std::size_t /*begin*/, std::size_t /*end*/,
                            const std::vector<bool>& /*wanted*/) {
    return {};
  }

  /// One table's rows, shared or not. With several parts, each row is in one of them.
  virtual Table table(Split split, PredicateId predicate, Partition partition, Part part) = 0;

  /// Whether the split has features for a deep predicate.
  virtual bool has_features(Split split, PredicateId predicate) = 0;
  /// The given rows, which ascend, of a deep predicate's features.
  virtual Features features(Split split, PredicateId predicate, std::span<const std::uint32_t> rows) = 0;

  /// Where a row of a table was written, counting the shared rows and then the examples'.
  virtual Location locate(Split split, PredicateId predicate, Partition partition, std::size_t row) = 0;
};

}  // namespace deephinge::data
