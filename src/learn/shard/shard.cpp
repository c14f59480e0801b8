#include "deephinge/learn/shard.hpp"

#include <algorithm>

namespace deephinge::learn {

std::span<const SpanningRows::Term> SpanningRows::of(const Example& example) const {
  return std::ranges::equal_range(terms, example.id, {}, &Term::example);
}

void Shard::for_each_atom(const Example& example, std::optional<PredicateId> only, const AtomVisit& visit) const {
  std::vector<data::Constant> arguments;
  std::size_t column = 0;
  for (const AtomList* list : {&example.structure().variables, &example.structure().entities}) {
    const data::Constant* next = list->arguments.data();
    for (const auto id : list->predicates) {
      const auto& predicate = schema[id];
      const std::size_t listed = predicate.arity() - (predicate.deep() ? 1 : 0);
      const std::size_t atoms = std::max<std::size_t>(predicate.classes, 1);
      if (only.value_or(id) == id) {
        arguments.resize(predicate.arity());
        for (std::size_t i = 0; i < listed; ++i) arguments[i] = resolve(example, next[i]);
        for (std::size_t label = 0; label < atoms; ++label) {
          if (predicate.deep()) arguments.back() = static_cast<data::Constant>(label);
          visit(id, arguments, column + label);
        }
      }
      next += listed;
      column += atoms;
    }
  }
}

std::string Shard::atom_text(const Example& example, std::size_t column) const {
  std::string text;
  for_each_atom(example, {}, [&](PredicateId predicate, auto arguments, std::size_t found) {
    if (found == column) text = data::atom_text(schema[predicate].name, arguments, *symbols);
  });
  return text;
}

std::string Shard::name(const Example& example) const {
  const auto& pins = example.labelling->pins;
  const auto strongest = std::ranges::max_element(pins, {}, &solve::Pin::value);
  return fmt::format("example {} (with {})", example.id,
                     atom_text(example, pins.empty() ? 0 : index(strongest->variable)));
}

std::string Shard::list_rows(const Example& example, std::span<const RowId> rows) const {
  constexpr std::size_t kMostListed = 12;
  std::string text;
  describe(*this, example, rows.first(std::min(rows.size(), kMostListed)), [&](auto, const ground::GroundRule& ground) {
    text += fmt::format("\n  {}: {} .", ground.rule->where.text(), ground::readable_text(ground, schema));
  });
  if (rows.size() > kMostListed) text += fmt::format("\n  and {} more", rows.size() - kMostListed);
  return text;
}

}  // namespace deephinge::learn
