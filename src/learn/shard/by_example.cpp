// Loads a shard from its own examples alone, and grounds each shape of example once.
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "canonical.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "loading.hpp"
#include "origins.hpp"
#include "privacy.hpp"
#include "spanning.hpp"
#include "warnings.hpp"
#include "whole_split.hpp"

namespace deephinge::learn {
namespace {

using data::Partition;

constexpr std::size_t kWindow = 2048;  ///< Examples read at once.
constexpr std::size_t kGap = 64;       ///< Examples of other ranks that are read rather than skipped.

class ExampleLoader {
 public:
  ExampleLoader(const Loading& loading, Shard& shard)
      : loading_(loading),
        shard_(shard),
        shared_(loading.source.shared(loading.split)),
        domains_(shard.schema, shard.rules, *shard.symbols, shared_),
        privacy_(domains_.size()) {}

  bool load() {
    if (!survey_tables()) return false;
    shard_.plan = plan_for(loading_, loading_.costs, entities_);
    shard_.independent_examples = loading_.costs.size();
    shard_.first_placeholder = -1 - std::ssize(shard_.symbols->table());
    read_examples();
    ownership_.private_domain = privacy_.private_domains(loading_.group);
    if (!sort_rules()) return false;

    const Stopwatch clock;
    ground_structures();
    ground_spanning_rules();
    shard_.ground_seconds = clock.seconds();
    if (loading_.group.root()) shard_.fingerprint += hash_facts(shared_);
    shard_.describe = std::bind_front(&Origins::describe, origins_);
    return true;
  }

 private:
  std::size_t own_rows(PredicateId id, Partition partition) const {
    return loading_.source.example_rows(loading_.split, id, partition);
  }

  /// False if the shared facts hold anything but the observations of predicates that no example has.
  bool survey_tables() {
    for (const auto id : shard_.schema.ids()) {
      const std::size_t unknown = own_rows(id, Partition::targets) + own_rows(id, Partition::entities);
      const bool own = unknown + own_rows(id, Partition::observations) > 0;
      ownership_.own.push_back(own);
      entities_ += own_rows(id, Partition::entities);
      shard_.schema.predicates[index(id)].force_open |= unknown > 0;
      for (const auto partition : data::kPartitions) {
        if (!shared_.at(id, partition).empty() && (own || partition != Partition::observations)) return false;
      }
    }
    return true;
  }

  void read_examples() {
    const auto wanted = wanted_tables(shard_.schema, loading_.options.truth);
    const Canonicaliser prototype(shard_.schema, shard_.rules, domains_, shard_.first_placeholder);
    tbb::enumerable_thread_specific<Canonicaliser> canonicalisers(prototype);
    std::vector<Particulars> particulars(kWindow);
    shard_.examples.reserve(shard_.plan.owned.size());
    for (std::span<const std::uint32_t> rest = shard_.plan.owned; !rest.empty();) {
      std::size_t count = 1;
      while (count < rest.size() && rest[count] - rest[0] < kWindow && rest[count] - rest[count - 1] <= kGap) ++count;
      const auto window = loading_.source.examples(loading_.split, rest[0], rest[count - 1] + 1, wanted);
      const auto canonical = [&](std::size_t i) -> auto& {
        return canonicalisers.local().run(window, rest[i] - rest[0], particulars[i]);
      };
      tbb::parallel_for(std::size_t{0}, count, canonical);
      for (std::size_t i = 0; i < count; ++i) {
        if (!labellings_.contains(particulars[i].labelling)) add_labelling(canonical(i), particulars[i]);
        add_example(rest[i], particulars[i]);
      }
      rest = rest.subspan(count);
    }
  }

  void add_labelling(const CanonicalFacts& canonical, const Particulars& particulars) {
    auto& structure = structures_[particulars.structure];
    if (structure == nullptr) {
      structure = &shard_.structures.emplace_back();
      auto& origin = origins_->of[structure] = {.canonical = canonical, .first_example = shard_.examples.size()};
      expand_entities(shard_.schema, origin.canonical.facts);
    }
    auto* labelling = labellings_[particulars.labelling] = &shard_.labellings.emplace_back(Labelling{structure});
    if (!loading_.options.truth) return;
    auto& truth = origins_->of[structure].truths.emplace_back(labelling, shard_.schema).second;
    for (const auto id : shard_.schema.ids()) truth.at(id, Partition::truth) = canonical.facts.at(id, Partition::truth);
  }

  void add_example(std::uint32_t id, const Particulars& particulars) {
    const auto append = [](auto& all, const auto& part) {
      all.insert(all.end(), part.begin(), part.end());
      return all.size() - part.size();
    };
    shard_.examples.push_back({.id = id,
                               .labelling = labellings_[particulars.labelling],
                               .feature_rows = append(shard_.feature_rows, particulars.feature_rows),
                               .observations = append(shard_.observations, particulars.observations),
                               .names = append(shard_.names, particulars.names)});
    ++origins_->of[&shard_.examples.back().structure()].examples;
    most_names_ = std::max(most_names_, particulars.names.size());
    for (const auto& [domain, constant] : particulars.constants) privacy_.add(domain, constant);
    shard_.fingerprint +=
        hash_of(particulars.observations, hash_of(particulars.names, particulars.labelling.first + id));
  }

  /// Divides the rules into those inside examples and those over deep atoms alone that may span them. False if some
  /// rule is neither, or if two examples may list the same target or entity.
  bool sort_rules() {
    const auto& schema = shard_.schema;
    for (const auto id : schema.ids()) {
      bool owned = !schema[id].force_open || !ownership_.own[index(id)];
      for (std::size_t i = 0; i < schema[id].arity(); ++i) {
        owned = owned || ownership_.private_domain[domains_.of(id, i)];
      }
      if (!owned) return false;
    }
    for (std::size_t r = 0; r < shard_.rules.size(); ++r) {
      const auto& rule = shard_.rules[r];
      const bool inside = keeps_examples_apart(rule, schema, domains_, ownership_);
      if (!inside && std::ranges::any_of(rule.atoms(), [&](const rules::Atom* atom) {
            return schema[atom->predicate].force_open && !schema[atom->predicate].deep();
          })) {
        return false;
      }
      (inside ? origins_->rules : spanning_rules_).push_back(rule);
      (inside ? origins_->rule_ids : spanning_ids_).push_back(static_cast<RuleId>(r));
    }
    return true;
  }

  void ground_structures() {
    auto& origins = *origins_;
    origins.schema = shard_.schema;
    origins.symbols = *shard_.symbols;
    origins.add_placeholders(most_names_);
    origins.shared.emplace(origins.schema, origins.symbols, shared_);
    origins.options = loading_.options.grounding;
    origins.options.progress = nullptr;
    if (origins.options.memory_limit == 0) origins.options.memory_limit = ground::default_memory_limit();

    std::vector<Warnings> warnings(shard_.structures.size());
    tbb::parallel_for(std::size_t{0}, warnings.size(),
                      [&](auto i) { warnings[i] = ground_structure(shard_.structures[i]); });
    for (const auto& structure : shard_.structures) {
      const std::size_t examples = origins.of[&structure].examples;
      for (const auto rule : structure.program.groups) shard_.rows_per_rule[index(rule)] += examples;
    }
    Warnings first_for_each_rule;
    for (auto& some : warnings) first_for_each_rule.merge(some);
    add_broken_by_own_values(origins, shard_, first_for_each_rule);
    for (const auto& [rule, texts] : first_for_each_rule) std::ranges::for_each(texts, loading_.options.warn);
  }

  Warnings ground_structure(Structure& structure) {
    auto& origin = origins_->of.at(&structure);
    const auto& example = shard_.examples[origin.first_example];
    try {
      const auto database = origins_->database(structure);
      auto grounding = ground::ground(database, origins_->rules, origins_->options);
      structure.program = with_model_groups(std::move(grounding.program));
      if (grounding.undecided.rows() > 0) {
        origin.undecided = std::make_unique<solve::Program>(with_model_groups(std::move(grounding.undecided)));
      }
      structure.deep_inputs = database.deep_inputs();
      list_atoms(origin.canonical.facts, structure);
      for (auto& [labelling, truth] : std::exchange(origin.truths, {})) {
        *labelling = label_columns(database, truth);
        labelling->structure = &structure;
      }
      return warnings_of(grounding, *origins_, shard_, example);
    } catch (const InputError& error) {
      throw InputError("{}", in_example(error.what(), shard_, example));
    }
  }

  /// Numbers a program's groups by the model's rules, spanning ones included.
  solve::Program with_model_groups(solve::Program program) const {
    const auto& ids = origins_->rule_ids;
    std::vector kinds(shard_.rules.size(), solve::RowKind::linear);
    for (std::size_t group = 0; group < ids.size(); ++group) kinds[index(ids[group])] = program.kinds[group];
    program.kinds = std::move(kinds);
    for (auto& group : program.groups) group = ids[index(group)];
    return program;
  }

  void list_atoms(const data::Facts& facts, Structure& structure) const {
    for (const auto id : shard_.schema.ids()) {
      const bool deep = shard_.schema[id].deep();
      const auto& table = facts.at(id, deep ? Partition::entities : Partition::targets);
      for (std::size_t row = 0; row < table.size(); ++row) {
        (deep ? structure.entities : structure.variables).add(id, table[row]);
      }
    }
  }

  /// These need their predicates' atoms from all examples, but nothing else.
  void ground_spanning_rules() {
    if (spanning_rules_.empty()) return;
    const auto& schema = shard_.schema;
    std::vector<bool> wanted(schema.size() * data::kPartitions.size());
    for (const auto id : schema.ids()) wanted[data::Facts::slot(id, Partition::entities)] = true;
    for (const auto& rule : spanning_rules_) {
      for (const auto* atom : rule.atoms()) wanted[data::Facts::slot(atom->predicate, Partition::observations)] = true;
    }
    auto examples = loading_.source.examples(loading_.split, 0, loading_.costs.size(), wanted);
    std::vector<InputPlace> places;
    std::vector<std::uint32_t> inputs_used(examples.size());
    for (const auto id : schema.ids()) {
      const auto& offsets = examples.offsets[data::Facts::slot(id, Partition::entities)];
      for (std::uint32_t example = 0; example < examples.size(); ++example) {
        const std::size_t inputs = (offsets[example + 1] - offsets[example]) * schema[id].classes;
        for (std::size_t i = 0; i < inputs; ++i) places.push_back({example, inputs_used[example]++});
      }
    }
    examples.facts.append(shared_);
    for (const auto id : schema.ids()) drop_repeated_rows(examples.facts.at(id, Partition::observations));
    expand_entities(schema, examples.facts);
    const auto grounding =
        ground::ground({schema, *shard_.symbols, examples.facts}, spanning_rules_, origins_->options);
    if (loading_.group.root()) std::ranges::for_each(grounding.warnings, loading_.options.warn);
    const auto& program = grounding.program;
    for (std::size_t row = 0; row < program.rows(); ++row) {
      const auto rule = spanning_ids_[index(program.groups[row])];
      add_spanning_row(
          program, row, rule, [&](std::size_t input) { return places[input]; }, shard_);
    }
    sort_spanning_terms(shard_.spanning);
  }

  const Loading& loading_;
  Shard& shard_;
  data::Facts shared_;
  Domains domains_;
  PrivacyCheck privacy_;
  Ownership ownership_;
  std::size_t entities_ = 0;
  std::size_t most_names_ = 0;
  absl::flat_hash_map<Digest, Structure*> structures_;
  absl::flat_hash_map<Digest, Labelling*> labellings_;
  std::shared_ptr<Origins> origins_ = std::make_shared<Origins>();
  std::vector<rules::Rule> spanning_rules_;
  std::vector<RuleId> spanning_ids_;
};

}  // namespace

bool load_by_example(const Loading& loading, Shard& shard) {
  Shard attempt(shard.schema, shard.rules, *shard.symbols);
  if (!ExampleLoader(loading, attempt).load()) return false;
  shard = std::move(attempt);
  return true;
}

}  // namespace deephinge::learn
