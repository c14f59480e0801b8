// Loads a shard by grounding the whole split and keeping this rank's parts of it.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "deephinge/base/stopwatch.hpp"
#include "loading.hpp"
#include "spanning.hpp"
#include "whole_split.hpp"

namespace deephinge::learn {
namespace {

constexpr std::uint32_t kElsewhere = ground::kNoPart;

/// A row of a deep predicate's table of entities.
struct EntityRow {
  PredicateId predicate;
  std::size_t row;
  std::uint32_t first_input;  ///< In the whole program.
};

class WholeLoader {
 public:
  WholeLoader(const Loading& loading, Shard& shard)
      : loading_(loading),
        shard_(shard),
        whole_(read_whole_split(loading.source, loading.split, shard.schema,
                                loading.options.truth ? Keep::entities_and_truth : Keep::entities)) {
    std::uint32_t inputs = 0;
    for (const auto id : shard.schema.ids()) {
      for (std::size_t row = 0; row < whole_.facts.at(id, data::Partition::entities).size(); ++row) {
        entities_.push_back({id, row, std::exchange(inputs, inputs + shard.schema[id].classes)});
      }
    }
  }

  void load() {
    const Stopwatch clock;
    auto grounding = ground::ground(whole_.database, shard_.rules, loading_.options.grounding);
    auto& program = grounding.program;
    if (loading_.group.root()) {
      std::ranges::for_each(grounding.warnings, loading_.options.warn);
      shard_.fingerprint = whole_.hash;
    }
    grouping_ = group_examples(program, whole_.declared, shard_.rules, bundling());
    shard_.independent_examples = std::reduce(grouping_.counts.begin(), grouping_.counts.end(), std::size_t{0});
    shard_.plan = plan_for(loading_, grouping_.costs, entities_.size());
    place_home_entities();
    add_spanning_rows(program);

    auto rows = std::make_shared<std::vector<std::vector<RowId>>>();
    local_column_.resize(program.variables);
    for (auto& part : take_parts(std::move(program))) {
      rows->push_back(std::move(part.rows));
      add_example(part);
    }
    add_truth();
    shard_.describe = describer(rows);
    shard_.ground_seconds = clock.seconds();
  }

 private:
  Bundling bundling() const {
    if (loading_.options.batch != 0 || whole_.declared.examples > 0 || !loading_.options.bundle) return Bundling::none;
    return loading_.options.truth ? Bundling::feasible : Bundling::all;
  }

  std::uint32_t local_example(std::uint32_t id) const {
    const auto& owned = shard_.plan.owned;
    const auto found = std::ranges::lower_bound(owned, id);
    return found != owned.end() && *found == id ? found - owned.begin() : kElsewhere;
  }

  /// An example's inputs begin with the entities that are at home in it.
  void place_home_entities() {
    home_entities_.resize(shard_.plan.owned.size());
    std::vector<std::uint32_t> inputs(grouping_.parts.count);
    for (std::uint32_t entity = 0; entity < entities_.size(); ++entity) {
      const auto home = grouping_.homes[entity];
      home_input_.push_back(
          std::exchange(inputs[home], inputs[home] + shard_.schema[entities_[entity].predicate].classes));
      if (const auto example = local_example(home); example != kElsewhere) home_entities_[example].push_back(entity);
    }
  }

  InputPlace home_of(std::size_t input) const {
    const auto entity = whole_.declared.entity_of_input[input];
    return {grouping_.homes[entity],
            static_cast<std::uint32_t>(home_input_[entity] + input - entities_[entity].first_input)};
  }

  void add_spanning_rows(const solve::Program& program) {
    for (std::size_t row = 0; row < program.rows(); ++row) {
      if (grouping_.parts.of_row[row] != ground::kNoPart) continue;
      add_spanning_row(
          program, row, program.groups[row], [&](std::size_t input) { return home_of(input); }, shard_);
    }
    sort_spanning_terms(shard_.spanning);
  }

  /// A part that is the whole program takes it over, and lists no rows.
  std::vector<ground::Part> take_parts(solve::Program program) const {
    if (grouping_.parts.count != 1 || shard_.plan.owned.empty() || program.inputs > 0) {
      return ground::extract(program, grouping_.parts, shard_.plan.owned);
    }
    std::vector<ground::Part> parts(1);
    for (std::uint32_t variable = 0; variable < program.variables; ++variable) {
      parts[0].variables.push_back(AtomId{variable});
    }
    parts[0].program = std::move(program);
    return parts;
  }

  void add_example(ground::Part& part) {
    const std::size_t number = shard_.examples.size();
    const auto id = shard_.plan.owned[number];
    auto& structure = shard_.structures.emplace_back(Structure{.program = std::move(part.program)});
    shard_.examples.push_back({.id = id,
                               .count = grouping_.counts[id],
                               .labelling = &shard_.labellings.emplace_back(Labelling{&structure}),
                               .feature_rows = shard_.feature_rows.size()});
    for (const auto variable : part.variables) {
      local_column_[index(variable)] = structure.variables.predicates.size();
      const auto [predicate, arguments] = whole_.database.atom(variable);
      structure.variables.add(predicate, arguments);
    }
    add_entities(home_entities_[number], part.inputs, structure);
    for (const auto rule : structure.program.groups) ++shard_.rows_per_rule[index(rule)];
  }

  /// Gives the structure whole entities as its inputs: those at home in it, and then the others that its rows use.
  void add_entities(std::span<const std::uint32_t> at_home, std::span<const AtomId> used, Structure& structure) {
    absl::flat_hash_map<std::uint32_t, std::size_t> first_input;
    const auto include = [&](std::uint32_t entity) {
      const auto [found, fresh] = first_input.try_emplace(entity, structure.deep_inputs);
      if (fresh) {
        const auto [predicate, row, unused] = entities_[entity];
        const auto& table = whole_.facts.at(predicate, data::Partition::entities);
        structure.entities.add(predicate, table[row]);
        structure.deep_inputs += shard_.schema[predicate].classes;
        shard_.feature_rows.push_back(static_cast<std::uint32_t>(table.values[row]));
      }
      return found->second;
    };
    std::ranges::for_each(at_home, include);
    auto& program = structure.program;
    std::vector<AtomId> columns;
    for (const auto column : used) {
      const std::size_t input = index(column) - whole_.database.variables();
      const auto entity = whole_.declared.entity_of_input[input];
      columns.push_back(
          static_cast<AtomId>(program.variables + include(entity) + input - entities_[entity].first_input));
    }
    program.inputs = structure.deep_inputs;
    if (columns.empty()) return;
    for (auto& column : program.columns) {
      if (index(column) >= program.variables) column = columns[index(column) - program.variables];
    }
  }

  void add_truth() {
    const auto all = label_columns(whole_.database, whole_.facts);
    for (const auto& [variable, value] : all.pins) {
      const auto example = local_example(grouping_.parts.of_variable[index(variable)]);
      if (example != kElsewhere) {
        shard_.labellings[example].pins.push_back({AtomId{local_column_[index(variable)]}, value});
      }
    }
    for (const auto& [input, value] : all.deep_truth) {
      const auto home = home_of(index(input));
      const auto example = local_example(home.example);
      if (example != kElsewhere) shard_.labellings[example].deep_truth.push_back({AtomId{home.input}, value});
    }
  }

  /// `whole_rows` gives each example's rows in the whole program.
  decltype(Shard::describe) describer(const std::shared_ptr<const std::vector<std::vector<RowId>>>& whole_rows) const {
    return [whole_rows, &source = loading_.source, split = loading_.split,
            skip = loading_.options.grounding.skip_missing_targets](
               const Shard& shard, const Example& example, std::span<const RowId> rows, const ground::Visit& visit) {
      const auto& numbers = (*whole_rows)[&example - shard.examples.data()];
      std::vector wanted(rows.begin(), rows.end());
      if (!numbers.empty()) {
        std::ranges::transform(rows, wanted.begin(), [&](RowId row) { return numbers[index(row)]; });
      }
      ground::describe(whole_database(source, split, shard.schema), shard.rules,
                       {.skip_missing_targets = skip, .rows = wanted},
                       [&](std::optional<RowId> row, const ground::GroundRule& rule) {
                         if (!numbers.empty()) {
                           row = static_cast<RowId>(std::ranges::lower_bound(numbers, *row) - numbers.begin());
                         }
                         visit(row, rule);
                       });
    };
  }

  const Loading& loading_;
  Shard& shard_;
  WholeSplit whole_;
  std::vector<EntityRow> entities_;
  Grouping grouping_;
  std::vector<std::vector<std::uint32_t>> home_entities_;  ///< Of each of this rank's examples.
  std::vector<std::uint32_t> home_input_;                  ///< Each entity's first input in its home.
  std::vector<std::uint32_t> local_column_;                ///< Of each of this rank's variables, in its example.
};

}  // namespace

void load_whole(const Loading& loading, Shard& shard) { WholeLoader(loading, shard).load(); }

}  // namespace deephinge::learn
