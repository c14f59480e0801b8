#include "deephinge/ground/database.hpp"

#include <algorithm>

#include "parallel.hpp"
#include "relation.hpp"

namespace deephinge::ground {
namespace {

using data::Partition;

constexpr std::size_t kMaxAtoms = (std::size_t{1} << 31) - 2;

/// The rows that make up one predicate's relation.
struct Sources {
  const Relation* shared;  ///< Null where there are no shared facts.
  const data::Table& targets;
  const data::Table& observations;
  const std::vector<bool>* symbolic;

  bool is_symbolic(std::size_t row) const { return symbolic != nullptr && row < symbolic->size() && (*symbolic)[row]; }
  std::size_t size() const { return (shared != nullptr ? shared->size() : 0) + targets.size() + observations.size(); }

  /// Calls `visit(table, begin, end, place of begin, whether unknown)` for runs of rows, in the relation's order.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    using Place = DuplicateAtom::Place;
    const bool own = shared != nullptr;
    const auto visit_observations = [&](bool unknown) {
      for (std::size_t begin = 0, end = 0; begin < observations.size(); begin = end) {
        while (end < observations.size() && is_symbolic(end) == is_symbolic(begin)) ++end;
        if (is_symbolic(begin) != unknown) continue;
        visit(observations, begin, end, Place{Partition::observations, begin, own}, unknown);
      }
    };
    if (own) visit(shared->table(), 0, shared->targets(), Place{Partition::targets}, true);
    visit(targets, 0, targets.size(), Place{Partition::targets, 0, own}, true);
    visit_observations(true);
    if (own) visit(shared->table(), shared->targets(), shared->size(), Place{Partition::observations}, false);
    visit_observations(false);
  }

  DuplicateAtom::Place place(std::size_t row) const {
    DuplicateAtom::Place found;
    std::size_t passed = 0;
    for_each_run([&](const data::Table&, std::size_t begin, std::size_t end, DuplicateAtom::Place start, bool) {
      if (row >= passed) found = {start.partition, start.row + row - passed, start.own};
      passed += end - begin;
    });
    return found;
  }
};

std::shared_ptr<const Relation> make_relation(const Sources& sources, const rules::Predicate& predicate) {
  if (predicate.arity() > rules::kMaxArity) {
    throw InputError("{} has {} arguments, and the limit is {}; split it into smaller predicates", predicate.name,
                     predicate.arity(), rules::kMaxArity);
  }
  if (sources.size() > kMaxAtoms) {
    throw InputError("{} has {} atoms, and the limit is {}; split the data into examples", predicate.name,
                     sources.size(), kMaxAtoms);
  }
  data::Table table{.arity = predicate.arity()};
  table.arguments.reserve(sources.size() * table.arity);
  table.values.reserve(sources.size());
  std::uint32_t targets = 0;
  std::uint32_t unknowns = 0;
  sources.for_each_run(
      [&](const data::Table& from, std::size_t begin, std::size_t end, DuplicateAtom::Place start, bool unknown) {
        table.append(from, begin, end);
        if (start.partition == Partition::targets) targets = table.size();
        if (unknown) unknowns = table.size();
      });
  return std::make_shared<const Relation>(std::move(table), targets, unknowns);
}

std::string duplicate_message(const std::string& atom, Partition one, Partition other) {
  if (one != other) return fmt::format("{} is both an observation and a target; remove one of the two rows", atom);
  return fmt::format("{} is listed twice in the {}; remove one of the two rows", atom, data::name(one));
}

}  // namespace

DuplicateAtom::DuplicateAtom(PredicateId id, const std::string& text, Place one, Place other)
    : InputError("{}", duplicate_message(text, one.partition, other.partition)),
      predicate(id),
      atom(text),
      first(one),
      second(other) {
  if (std::tie(second.partition, second.own, second.row) < std::tie(first.partition, first.own, first.row)) {
    std::swap(first, second);
  }
}

Database::Database(const rules::Schema& schema, const data::Symbols& symbols, const data::Facts& facts)
    : schema_(&schema), symbols_(&symbols), parts_(schema.size()) {
  add(facts, {});
}

Database::Database(const Database& shared, const data::Facts& own, const Symbolic& symbolic)
    : schema_(shared.schema_), symbols_(shared.symbols_), parts_(shared.parts_) {
  add(own, symbolic);
}

void Database::add(const data::Facts& facts, const Symbolic& symbolic) {
  const auto sources_of = [&](std::size_t p) {
    const PredicateId id{static_cast<std::uint32_t>(p)};
    return Sources{parts_[p].relation.get(), facts.at(id, Partition::targets), facts.at(id, Partition::observations),
                   p < symbolic.size() ? &symbolic[p] : nullptr};
  };
  const auto changes = [](const Sources& sources) {
    return sources.shared == nullptr || sources.size() > sources.shared->size();
  };
  double work = 0;
  for (std::size_t p = 0; p < parts_.size(); ++p) {
    if (const Sources sources = sources_of(p); changes(sources)) work += static_cast<double>(sources.size());
  }
  for_each_index(parts_.size(), work, [&](std::size_t p) {
    const Sources sources = sources_of(p);
    if (!changes(sources)) return;
    const rules::Predicate& predicate = schema_->predicates[p];
    auto relation = make_relation(sources, predicate);
    if (const auto& repeat = relation->primary().repeat()) {
      throw DuplicateAtom(PredicateId{static_cast<std::uint32_t>(p)},
                          data::atom_text(predicate.name, relation->table()[repeat->first], *symbols_),
                          sources.place(repeat->first), sources.place(repeat->second));
    }
    parts_[p].relation = std::move(relation);
  });
  number_columns();
}

void Database::number_columns() {
  std::size_t next = 0;
  const auto number_targets = [&](bool deep) {
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      if (schema_->predicates[p].deep() != deep) continue;
      parts_[p].first_target = next;
      next += parts_[p].relation->targets();
    }
  };
  number_targets(false);
  variables_ = next;
  number_targets(true);
  deep_inputs_ = next - variables_;
  for (Part& part : parts_) {
    part.first_symbolic = next;
    next += part.relation->unknowns() - part.relation->targets();
  }
  if (next >= kAbsent) throw InputError("{} targets do not fit 32-bit numbers; split the data into examples", next);
  inputs_ = next - variables_;
}

bool Database::open(PredicateId predicate) const { return targets(predicate) > 0 || (*schema_)[predicate].force_open; }

std::size_t Database::targets(PredicateId predicate) const { return relation(predicate).targets(); }

Entry Database::entry(PredicateId predicate, std::uint32_t row) const {
  const Part& part = parts_[index(predicate)];
  const Relation& atoms = *part.relation;
  if (row < atoms.targets()) return {AtomId{part.first_target + row}};
  if (row < atoms.unknowns()) return {AtomId{part.first_symbolic + row - atoms.targets()}};
  return {.value = atoms.table().values[row]};
}

std::optional<Entry> Database::find(PredicateId predicate, std::span<const data::Constant> arguments) const {
  const Relation& atoms = relation(predicate);
  if (arguments.size() != atoms.table().arity) return {};
  const std::uint32_t row = atoms.primary().first([&](std::size_t position) { return arguments[position]; });
  if (row == kAbsent) return {};
  return entry(predicate, row);
}

AtomName Database::atom(AtomId column) const {
  for (std::uint32_t p = 0; p < parts_.size(); ++p) {
    const Relation& atoms = *parts_[p].relation;
    // A column below a range wraps to a number above it.
    const std::size_t target = index(column) - parts_[p].first_target;
    const std::size_t symbolic = index(column) - parts_[p].first_symbolic;
    if (target < atoms.targets()) return {PredicateId{p}, atoms.table()[target]};
    if (symbolic < atoms.unknowns() - atoms.targets()) {
      return {PredicateId{p}, atoms.table()[atoms.targets() + symbolic]};
    }
  }
  throw std::out_of_range(fmt::format("no atom has column {}", index(column)));
}

}  // namespace deephinge::ground
