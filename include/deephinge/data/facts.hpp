// Ground atoms and their values, as tables of constants.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "deephinge/data/symbols.hpp"
#include "deephinge/rules/schema.hpp"

namespace deephinge::data {

/// Rows of `arity` constants, each with a value.
struct Table {
  std::size_t arity = 0;
  std::vector<Constant> arguments;  ///< Row after row.
  std::vector<double> values;

  std::size_t size() const { return values.size(); }
  bool empty() const { return values.empty(); }
  std::span<const Constant> operator[](std::size_t row) const { return {arguments.data() + row * arity, arity}; }

  void add(std::span<const Constant> row, double value) {
    arguments.insert(arguments.end(), row.begin(), row.end());
    values.push_back(value);
  }
  /// Adds rows `begin` to `end` of another table of the same arity.
  void append(const Table& other, std::size_t begin, std::size_t end);
  void append(const Table& other) { append(other, 0, other.size()); }
};

enum class Partition {
  observations,
  targets,  ///< Atoms to infer, or for a deep predicate the atoms that its network gives. Values are ignored.
  truth,
  entities,  ///< Of a deep predicate: all arguments but the class, and as the value the row of their features.
};
inline constexpr std::array kPartitions{Partition::observations, Partition::targets, Partition::truth,
                                        Partition::entities};
const char* name(Partition partition);

/// One table for each predicate of a schema and each partition.
class Facts {
 public:
  Facts() = default;
  explicit Facts(const rules::Schema& schema);

  Table& at(PredicateId predicate, Partition partition) { return tables_[slot(predicate, partition)]; }
  const Table& at(PredicateId predicate, Partition partition) const { return tables_[slot(predicate, partition)]; }

  /// A table's position in tables().
  static std::size_t slot(PredicateId predicate, Partition partition) {
    return index(predicate) * kPartitions.size() + index(partition);
  }
  static PredicateId predicate_of(std::size_t slot) { return static_cast<PredicateId>(slot / kPartitions.size()); }
  static Partition partition_of(std::size_t slot) { return kPartitions[slot % kPartitions.size()]; }
  std::span<Table> tables() { return tables_; }
  std::span<const Table> tables() const { return tables_; }

  void append(const Facts& other);

 private:
  std::vector<Table> tables_;
};

/// An atom as a rule would spell it: Knows('a', 'b').
std::string atom_text(std::string_view predicate, std::span<const Constant> arguments, const Symbols& symbols);
std::string atom_text(std::string_view predicate, std::span<const std::string> arguments);

}  // namespace deephinge::data
