#include "entities.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/types/span.h>

#include <algorithm>
#include <set>

namespace deephinge::project {
namespace {

using data::Partition;
using EntityId = std::span<const data::Constant>;

/// Another predicate, and its arguments that a rule equates with those of the entity.
using EntityJoin = std::pair<PredicateId, std::vector<std::size_t>>;

void add_joins(const rules::Rule& rule, PredicateId predicate, std::set<EntityJoin>& joins) {
  const auto atoms = rule.atoms();
  for (const auto* deep : atoms) {
    if (deep->predicate != predicate) continue;
    for (const auto* other : atoms) {
      std::vector<std::size_t> columns;
      for (const auto& term : std::span(deep->terms).first(deep->terms.size() - 1)) {
        const auto found = std::ranges::find(other->terms, term);
        if (term.kind != rules::Term::Kind::constant && found != other->terms.end()) {
          columns.push_back(found - other->terms.begin());
        }
      }
      if (other->predicate != predicate && columns.size() + 1 == deep->terms.size()) {
        joins.emplace(other->predicate, std::move(columns));
      }
    }
  }
}

std::set<EntityJoin> joins_in(const Config& config, Phase phase, PredicateId predicate) {
  std::set<EntityJoin> joins;
  for (const auto* block : {&config.common, &config[Phase::learn], &config[phase]}) {
    for (const auto& rule : block->rules) add_joins(rule, predicate, joins);
  }
  return joins;
}

class EntityFinder {
 public:
  explicit EntityFinder(const EntitySearch& search)
      : search_(search), predicate_(search.config.schema[search.predicate]), arity_(predicate_.arity() - 1) {
    if (search.features == nullptr) return;
    const auto& ids = search.features->ids;
    rows_.reserve(ids.size());
    for (std::size_t row = 0; row < ids.size(); ++row) rows_.emplace(absl::Span(ids[row].data(), arity_), row);
    chosen_.resize(ids.size());
  }

  data::Table find() {
    if (own(Partition::targets).empty()) {
      choose_mentioned();
    } else {
      choose_targets();
    }
    data::Table entities{.arity = arity_};
    for (std::size_t row = 0; row < chosen_.size(); ++row) {
      if (chosen_[row]) entities.add(search_.features->ids[row], static_cast<double>(row));
    }
    return entities;
  }

 private:
  const data::Table& own(Partition partition) const { return search_.facts.at(search_.predicate, partition); }

  std::optional<std::size_t> row_of(EntityId atom) const {
    const auto found = rows_.find(absl::Span(atom.data(), arity_));
    return found == rows_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string lacks_features(EntityId atom) const {
    const auto entity = data::entity_text(atom.first(arity_), search_.symbols);
    if (search_.features != nullptr) {
      return fmt::format("{}'s entity {} has no features in {}", predicate_.name, entity, search_.features->origin);
    }
    return fmt::format("{}'s entity {} has no features in the {} phase", predicate_.name, entity, name(search_.phase));
  }

  void choose_targets() {
    const auto& targets = own(Partition::targets);
    const std::size_t classes = predicate_.classes;
    absl::flat_hash_map<std::pair<std::size_t, data::Constant>, std::size_t> listed(targets.size());
    std::vector<std::size_t> counts(chosen_.size());
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const auto atom = targets[target];
      const auto text = [&] { return data::atom_text(predicate_.name, atom, search_.symbols); };
      if (atom.back() < data::Constant{0} || index(atom.back()) >= classes) {
        throw InputError(search_.locate_target(target), "the last argument of {} must be a class from 0 to {}", text(),
                         classes - 1);
      }
      const auto row = row_of(atom);
      if (!row) throw InputError(search_.locate_target(target), "{}; add them, or remove it", lacks_features(atom));
      if (const auto [first, fresh] = listed.emplace(std::pair(*row, atom.back()), target); !fresh) {
        throw InputError(search_.locate_target(target), "{} is listed twice, here and at {}; remove one", text(),
                         search_.locate_target(first->second).text());
      }
      chosen_[*row] = ++counts[*row] == classes;
    }
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const std::size_t row = row_of(targets[target]).value_or(0);
      if (chosen_[row]) continue;
      throw InputError(search_.locate_target(target),
                       "{}'s entity {} has {} of its {} classes as targets; list all or none", predicate_.name,
                       data::entity_text(targets[target].first(arity_), search_.symbols), counts[row], classes);
    }
  }

  void mention(EntityId atom) {
    if (const auto row = row_of(atom)) {
      chosen_[*row] = true;
    } else {
      unknown_.emplace(atom.begin(), atom.begin() + static_cast<std::ptrdiff_t>(arity_));
    }
  }

  void mention(const data::Table& table, std::span<const std::size_t> columns) {
    std::vector<data::Constant> id(arity_);
    for (std::size_t row = 0; row < table.size(); ++row) {
      std::ranges::transform(columns, id.begin(), [&](std::size_t column) { return table[row][column]; });
      mention(id);
    }
  }

  void choose_mentioned() {
    const auto& truth = own(Partition::truth);
    for (std::size_t row = 0; row < truth.size(); ++row) mention(truth[row]);
    bool joined = !truth.empty();
    for (const auto& [other, columns] : joins_in(search_.config, search_.phase, search_.predicate)) {
      for (const auto partition : {Partition::observations, Partition::targets}) {
        mention(search_.facts.at(other, partition), columns);
      }
      joined |= !search_.config.schema[other].deep() || !search_.facts.at(other, Partition::targets).empty();
    }
    if (!joined) chosen_.assign(chosen_.size(), true);
    const bool any = std::ranges::count(chosen_, true) > 0;
    leave_out_observed();
    if (unknown_.empty()) return;
    const auto problem = lacks_features(*unknown_.begin());
    const auto& where = search_.config[search_.predicate].where;
    if (!any) {
      throw InputError(where, "{}, nor has any other that the facts name; list features with these ids", problem);
    }
    search_.warn(fmt::format("{}: {}, so it has no atoms ({} such in the {} phase)", where.text(), problem,
                             unknown_.size(), name(search_.phase)));
  }

  void leave_out_observed() {
    const auto& observed = own(Partition::observations);
    for (std::size_t atom = 0; atom < observed.size(); ++atom) {
      if (const auto row = row_of(observed[atom])) chosen_[*row] = false;
      unknown_.erase({observed[atom].begin(), observed[atom].end() - 1});
    }
  }

  const EntitySearch& search_;
  const rules::Predicate& predicate_;
  std::size_t arity_;  ///< Of an entity.
  absl::flat_hash_map<absl::Span<const data::Constant>, std::size_t> rows_;
  std::vector<bool> chosen_;                       ///< For each row of the features.
  std::set<std::vector<data::Constant>> unknown_;  ///< Mentioned, but without features.
};

}  // namespace

data::Table find_entities(const EntitySearch& search) { return EntityFinder(search).find(); }

}  // namespace deephinge::project
