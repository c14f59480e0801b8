// All facts of a split as one database.
#pragma once

#include "deephinge/data/source.hpp"
#include "deephinge/ground/database.hpp"
#include "grouping.hpp"

namespace deephinge::learn {

/// The facts to keep beside the database, which has the observations and targets.
enum class Keep { entities, entities_and_truth, everything };

struct WholeSplit {
  data::Facts facts;
  ground::Database database;
  Declared declared;
  std::uint64_t hash = 0;  ///< Of all facts, if the truth was asked for.
};

/// An observation or entity that several examples list counts once. An atom listed twice otherwise is an InputError
/// that names both places. The schema must outlive the result.
WholeSplit read_whole_split(data::Source& source, data::Split split, const rules::Schema& schema, Keep keep);

/// Drops each row that equals an earlier one in arguments and value, and returns the places that the others had.
std::vector<std::size_t> drop_repeated_rows(data::Table& table);

}  // namespace deephinge::learn
