#include "whole_split.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/types/span.h>

#include <algorithm>

#include "loading.hpp"

namespace deephinge::learn {
namespace {

using data::Partition;

/// For each table, the place in the source of each row that is left; empty where none was dropped.
using Survivors = std::vector<std::vector<std::size_t>>;

/// Adds the examples' facts to the shared ones, and notes whose each target and entity is.
Survivors add_examples(const data::Examples& examples, const rules::Schema& schema, data::Facts& facts,
                       Declared& declared) {
  Survivors survivors(facts.tables().size());
  for (std::size_t slot = 0; slot < survivors.size(); ++slot) {
    auto& table = facts.tables()[slot];
    const auto partition = data::Facts::partition_of(slot);
    std::vector<std::uint32_t> owners(table.size(), ground::kNoPart);
    for (std::uint32_t example = 0; example < examples.size(); ++example) {
      owners.resize(table.size() + examples.offsets[slot][example + 1], example);
    }
    table.append(examples.facts.tables()[slot]);
    if (partition != Partition::targets) survivors[slot] = drop_repeated_rows(table);
    if (partition == Partition::targets && !schema[data::Facts::predicate_of(slot)].deep()) {
      declared.of_variable.insert(declared.of_variable.end(), owners.begin(), owners.end());
    } else if (partition == Partition::entities) {
      for (const auto row : survivors[slot]) declared.of_entity.push_back(owners[row]);
    }
  }
  return survivors;
}

[[noreturn]] void refuse_duplicate(const ground::DuplicateAtom& duplicate, data::Source& source, data::Split split,
                                   const rules::Predicate& predicate, const Survivors& survivors) {
  const auto where = [&](ground::DuplicateAtom::Place place) {
    if (predicate.deep() && place.partition == Partition::targets) {
      place = {Partition::entities, place.row / predicate.classes};
    }
    const auto& kept = survivors[data::Facts::slot(duplicate.predicate, place.partition)];
    return source.locate(split, duplicate.predicate, place.partition, kept.empty() ? place.row : kept[place.row]);
  };
  const auto first = where(duplicate.first).text();
  if (duplicate.first.partition != duplicate.second.partition) {
    throw InputError(where(duplicate.second), "{} is a target here, and an observation at {}; remove one",
                     duplicate.atom, first);
  }
  throw InputError(where(duplicate.second), "{} is listed twice, here and at {}; remove one", duplicate.atom, first);
}

}  // namespace

std::vector<std::size_t> drop_repeated_rows(data::Table& table) {
  absl::flat_hash_set<std::pair<absl::Span<const data::Constant>, double>> seen;
  data::Table distinct{.arity = table.arity};
  std::vector<std::size_t> places;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (!seen.emplace(absl::Span(table[row].data(), table.arity), table.values[row]).second) continue;
    distinct.add(table[row], table.values[row]);
    places.push_back(row);
  }
  table = std::move(distinct);
  return places;
}

WholeSplit read_whole_split(data::Source& source, data::Split split, const rules::Schema& schema, Keep keep) {
  const bool truth = keep != Keep::entities;
  data::Facts facts = source.shared(split);
  Declared declared{.examples = static_cast<std::uint32_t>(source.costs(split).size())};
  Survivors survivors(facts.tables().size());
  if (declared.examples > 0) {
    const auto examples = source.examples(split, 0, declared.examples, wanted_tables(schema, truth));
    survivors = add_examples(examples, schema, facts, declared);
  }
  std::uint32_t entities = 0;
  for (const auto id : schema.ids()) {
    for (std::size_t row = 0; row < facts.at(id, Partition::entities).size(); ++row) {
      declared.entity_of_input.insert(declared.entity_of_input.end(), schema[id].classes, entities++);
    }
  }
  declared.of_entity.resize(entities, ground::kNoPart);
  const std::uint64_t hash = truth ? hash_facts(facts) : 0;
  expand_entities(schema, facts);
  try {
    ground::Database database(schema, source.symbols(), facts);
    for (const auto id : schema.ids()) {
      if (keep != Keep::everything) facts.at(id, Partition::observations) = facts.at(id, Partition::targets) = {};
      if (!truth) facts.at(id, Partition::truth) = {};
    }
    return {std::move(facts), std::move(database), std::move(declared), hash};
  } catch (const ground::DuplicateAtom& duplicate) {
    refuse_duplicate(duplicate, source, split, schema[duplicate.predicate], survivors);
  }
}

ground::Database whole_database(data::Source& source, data::Split split, const rules::Schema& schema) {
  return read_whole_split(source, split, schema, Keep::entities).database;
}

}  // namespace deephinge::learn
