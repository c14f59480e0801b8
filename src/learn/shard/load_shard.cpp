#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "deephinge/base/hash.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/mpi/agreement.hpp"
#include "loading.hpp"

namespace deephinge::learn {
namespace {

constexpr std::size_t kMostBlocks = 1024;                            ///< In a batch of examples without entities.
constexpr std::size_t kLatentProblemBytes = std::size_t{128} << 20;  ///< Kept on a rank.

template <class Visit>
void for_each_entity(Shard& shard, Visit visit) {
  for (const auto& example : shard.examples) {
    std::uint32_t* row = shard.feature_rows.data() + example.feature_rows;
    for (const auto predicate : example.structure().entities.predicates) visit(example, predicate, *row++);
  }
}

/// Reads the rows that the examples use, and renumbers them by their places among those.
void load_features(const Loading& loading, Shard& shard) {
  std::vector<std::vector<std::uint32_t>> used(shard.schema.size());
  for_each_entity(shard, [&](auto&, PredicateId predicate, auto row) { used[index(predicate)].push_back(row); });
  shard.features.resize(used.size());
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i].empty()) continue;
    std::ranges::sort(used[i]);
    used[i].erase(std::unique(used[i].begin(), used[i].end()), used[i].end());
    shard.features[i] = loading.source.features(loading.split, static_cast<PredicateId>(i), used[i]);
  }
  for_each_entity(shard, [&](auto&, PredicateId predicate, auto& row) {
    row = std::ranges::lower_bound(used[index(predicate)], row) - used[index(predicate)].begin();
  });
}

void add_features_to_fingerprint(Shard& shard) {
  std::vector<std::vector<std::uint64_t>> hashes(shard.features.size());
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    hashes[i].resize(shard.features[i].rows());
    tbb::parallel_for(std::size_t{0}, hashes[i].size(),
                      [&](auto row) { hashes[i][row] = shard.features[i].row_hash(row); });
  }
  for_each_entity(shard, [&](const Example& example, PredicateId predicate, const std::uint32_t& row) {
    const std::uint64_t entity = &row - shard.feature_rows.data() - example.feature_rows;
    shard.fingerprint += derive_key(hashes[index(predicate)][row], std::uint64_t{example.id} << 32 | entity);
  });
}

/// Which latent problems are kept changes the speed of training, never its result.
void prepare_problems(const ShardOptions& options, Shard& shard) {
  tbb::parallel_for(std::size_t{0}, options.map_problems ? shard.structures.size() : 0,
                    [&](auto i) { shard.structures[i].problem.emplace(shard.structures[i].program); });
  std::atomic<std::size_t> kept = 0;
  tbb::parallel_for(std::size_t{0}, options.latent_problems ? shard.labellings.size() : 0, [&](auto i) {
    auto& labelling = shard.labellings[i];
    if (kept > kLatentProblemBytes) return;
    kept += labelling.problem.emplace(labelling.structure->program, labelling.pins).bytes();
  });
}

/// A row can be estimated from a batch only if it is a sum over much of the dataset.
void require_whole_spanning_rows(const Shard& shard) {
  constexpr std::size_t kFewestInBatch = 8;
  const auto& plan = shard.plan;
  if (plan.steps_per_epoch() <= 1) return;
  for (const auto& row : shard.spanning.rows) {
    if (row.examples <= 1 || row.examples == plan.examples ||
        row.examples * plan.batch >= kFewestInBatch * plan.examples) {
      continue;
    }
    const auto& rule = shard.rules[index(row.rule)];
    throw InputError(
        rule.where,
        "'{}' joins the deep atoms of a few examples, which a batch would part; set batch to 0, or make each "
        "such group one example of a dataset",
        rule.text);
  }
}

/// Nodes with their own disks can hold stale copies, and ranks that plan differently would mix up their messages.
void require_same_inputs(const Loading& loading, std::span<const rules::Rule> rules) {
  if (loading.group.size() == 1) return;
  std::uint64_t model = derive_key(loading.options.batch, loading.options.block);
  for (const auto& rule : rules) model = hash_of(rule.with_weight(rule.weight.value_or(0)), model);
  mpi::require_same(loading.group, model, "model or settings differ");
  const auto first = loading.costs.empty() ? data::Examples() : loading.source.examples(loading.split, 0, 1, {});
  mpi::require_same(loading.group, hash_of(loading.costs, hash_facts(first.facts)), "dataset differs");
}

void total_over_ranks(mpi::Group& group, Shard& shard) {
  std::vector<std::int64_t> totals(shard.rows_per_rule.begin(), shard.rows_per_rule.end());
  for (const auto& example : shard.examples) {
    shard.labels += example.labelling->pins.size() + example.labelling->deep_truth.size();
  }
  totals.insert(totals.end(), {static_cast<std::int64_t>(shard.labels), static_cast<std::int64_t>(shard.fingerprint)});
  group.sum(totals);
  shard.labels = totals.end()[-2];
  shard.fingerprint = totals.back();
  shard.rows_per_rule.assign(totals.begin(), totals.end() - 2);
  for (const auto& row : shard.spanning.rows) ++shard.rows_per_rule[index(row.rule)];
}

}  // namespace

Plan plan_for(const Loading& loading, std::span<const float> costs, std::size_t entities) {
  const auto& options = loading.options;
  const std::size_t batch = options.batch == 0 ? costs.size() : std::min(options.batch, costs.size());
  std::size_t block = entities == 0 ? batch / kMostBlocks : options.rows_per_call * costs.size() / entities;
  if (options.block > 0) block = options.block;
  return make_plan(costs, batch, std::max<std::size_t>(block, 1), loading.group.rank(), loading.group.size());
}

std::vector<bool> wanted_tables(const rules::Schema& schema, bool truth) {
  std::vector<bool> wanted(schema.size() * data::kPartitions.size());
  for (std::size_t slot = 0; slot < wanted.size(); ++slot) {
    wanted[slot] = truth || data::Facts::partition_of(slot) != data::Partition::truth;
  }
  return wanted;
}

void expand_entities(const rules::Schema& schema, data::Facts& facts) {
  std::vector<data::Constant> atom;
  for (const auto id : schema.ids()) {
    const auto& entities = facts.at(id, data::Partition::entities);
    for (std::size_t row = 0; row < entities.size(); ++row) {
      atom.assign(entities[row].begin(), entities[row].end());
      atom.emplace_back();
      for (std::size_t label = 0; label < schema[id].classes; ++label) {
        atom.back() = static_cast<data::Constant>(label);
        facts.at(id, data::Partition::targets).add(atom, 1);
      }
    }
  }
}

Labelling label_columns(const ground::Database& database, const data::Facts& facts) {
  Labelling labelling;
  for (const auto id : database.schema().ids()) {
    const auto& truth = facts.at(id, data::Partition::truth);
    for (std::size_t row = 0; row < truth.size(); ++row) {
      const auto entry = database.find(id, truth[row]);
      if (!entry || !entry->column) continue;
      const std::size_t column = index(*entry->column);
      if (column < database.variables()) {
        labelling.pins.push_back({*entry->column, truth.values[row]});
      } else if (column < database.variables() + database.deep_inputs()) {
        labelling.deep_truth.push_back({static_cast<AtomId>(column - database.variables()), truth.values[row]});
      }
    }
  }
  return labelling;
}

std::uint64_t hash_facts(const data::Facts& facts) {
  std::uint64_t hash = 0;
  for (const auto& table : facts.tables()) hash = hash_of(table.values, hash_of(table.arguments, hash));
  return hash;
}

Shard load_shard(data::Source& source, data::Split split, const rules::Schema& schema,
                 std::span<const rules::Rule> rules, const ShardOptions& options, mpi::Group& group) {
  const Stopwatch clock;
  Shard shard(schema, rules, source.symbols());
  const Loading loading{source, split, options, group, source.costs(split)};
  require_same_inputs(loading, rules);
  if (loading.costs.empty() || !load_by_example(loading, shard)) load_whole(loading, shard);
  mpi::require_same(group, derive_key(shard.plan.examples, shard.plan.blocks), "dataset differs");
  require_whole_spanning_rows(shard);

  load_features(loading, shard);
  if (options.truth) add_features_to_fingerprint(shard);
  const Stopwatch preparing;
  prepare_problems(options, shard);
  shard.ground_seconds += preparing.seconds();
  total_over_ranks(group, shard);
  shard.load_seconds = clock.seconds() - shard.ground_seconds;
  return shard;
}

}  // namespace deephinge::learn
