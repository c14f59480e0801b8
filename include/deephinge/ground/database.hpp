// Indexed facts, and the numbering of their atoms as the columns of a program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"

namespace deephinge::ground {

class Relation;

/// An atom that is listed twice, or as both an observation and a target.
class DuplicateAtom : public InputError {
 public:
  struct Place {
    data::Partition partition = data::Partition::observations;
    std::size_t row = 0;  ///< In its table, from 0.
    bool own = false;     ///< In an example's own facts, not in the shared ones.
  };

  DuplicateAtom(PredicateId id, const std::string& text, Place one, Place other);

  PredicateId predicate;
  std::string atom;  ///< As a rule would spell it.
  Place first;       ///< The observation if the partitions differ, otherwise the earlier row.
  Place second;
};

/// What stands for an atom in a row: a column, or else its observed value.
struct Entry {
  std::optional<AtomId> column;
  double value = 0;
};

struct AtomName {
  PredicateId predicate{};
  std::span<const data::Constant> arguments;  ///< Valid as long as the database.
};

/// For each predicate, a flag for each of an example's own observations; absent flags are false. A flagged observation
/// has an unknown value strictly between 0 and 1 and becomes an input, so examples that differ only in such values
/// have the same program.
using Symbolic = std::vector<std::vector<bool>>;

/// The observations and targets of some facts. Any number of threads may use one at once.
///
/// Columns are, in this order: the targets of ordinary predicates (the variables), the targets of deep predicates, and
/// the symbolic observations. Within each kind they go by predicate, then shared rows before own ones, then by row.
class Database {
 public:
  /// The schema and the symbols must outlive the database; the facts are copied. Throws DuplicateAtom.
  Database(const rules::Schema& schema, const data::Symbols& symbols, const data::Facts& facts);

  /// The atoms of `shared`, which came from the first constructor, and one example's own. A predicate without own rows
  /// costs nothing and shares its indexes. Throws DuplicateAtom.
  Database(const Database& shared, const data::Facts& own, const Symbolic& symbolic = {});

  const rules::Schema& schema() const { return *schema_; }
  const data::Symbols& symbols() const { return *symbols_; }

  std::uint32_t variables() const { return variables_; }
  std::uint32_t deep_inputs() const { return deep_inputs_; }
  /// The deep atoms and the symbolic observations.
  std::uint32_t inputs() const { return inputs_; }

  /// Whether the predicate has targets, or is declared open.
  bool open(PredicateId predicate) const;

  /// A predicate's targets are the `targets(predicate)` columns from `first_target(predicate)` on.
  std::size_t targets(PredicateId predicate) const;
  AtomId first_target(PredicateId predicate) const { return AtomId{parts_[index(predicate)].first_target}; }
  /// Likewise for its symbolic observations.
  AtomId first_symbolic(PredicateId predicate) const { return AtomId{parts_[index(predicate)].first_symbolic}; }

  std::optional<Entry> find(PredicateId predicate, std::span<const data::Constant> arguments) const;
  AtomName atom(AtomId column) const;

  /// For the module's own use: a predicate's rows, and what stands for one of them.
  const Relation& relation(PredicateId predicate) const { return *parts_[index(predicate)].relation; }
  Entry entry(PredicateId predicate, std::uint32_t row) const;

 private:
  struct Part {
    std::shared_ptr<const Relation> relation;
    std::uint32_t first_target = 0;
    std::uint32_t first_symbolic = 0;
  };

  void add(const data::Facts& facts, const Symbolic& symbolic);
  void number_columns();

  const rules::Schema* schema_;
  const data::Symbols* symbols_;
  std::vector<Part> parts_;  ///< One for each predicate.
  std::uint32_t variables_ = 0;
  std::uint32_t deep_inputs_ = 0;
  std::uint32_t inputs_ = 0;
};

}  // namespace deephinge::ground
