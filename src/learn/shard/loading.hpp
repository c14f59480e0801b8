// What the two ways of loading a shard have in common.
#pragma once

#include "deephinge/learn/shard.hpp"

namespace deephinge::learn {

/// The arguments of load_shard.
struct Loading {
  data::Source& source;
  data::Split split;
  const ShardOptions& options;
  mpi::Group& group;
  std::vector<float> costs;  ///< Of the examples that the source declares.
};

/// The rank's plan for examples of these costs, which have `entities` entities between them.
Plan plan_for(const Loading& loading, std::span<const float> costs, std::size_t entities);

/// The tables to read: those of all predicates, with or without their truth.
std::vector<bool> wanted_tables(const rules::Schema& schema, bool truth);

/// Lists each class of each entity as a target of its deep predicate.
void expand_entities(const rules::Schema& schema, data::Facts& facts);

/// The pins and deep truth that the truth tables give for the columns of a database.
Labelling label_columns(const ground::Database& database, const data::Facts& facts);

/// The hash of all tables.
std::uint64_t hash_facts(const data::Facts& facts);

/// Fills a shard whose schema and rules are set, reading only its own examples, if the rules provably keep examples
/// apart. Its feature rows are still the source's, and its fingerprint and rows_per_rule count this rank alone.
bool load_by_example(const Loading& loading, Shard& shard);

/// The same for any model, by grounding the whole split.
void load_whole(const Loading& loading, Shard& shard);

}  // namespace deephinge::learn
