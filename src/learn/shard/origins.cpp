#include "origins.hpp"

namespace deephinge::learn {

/// A placeholder's text is a tab, which no id holds, and its number.
void Origins::add_placeholders(std::size_t count) {
  for (std::size_t name = 0; name < count; ++name) symbols.intern(fmt::format("\t{}", name));
}

std::string with_real_names(std::string text, const Shard& shard, const Example& example) {
  for (std::size_t at = 0; (at = text.find('\t', at)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    const auto name = shard.symbols->text(shard.names[example.names + std::stoul(text.substr(at + 1, end - at - 1))]);
    text.replace(at, end - at, name);
  }
  return text;
}

std::string in_example(const std::string& message, const Shard& shard, const Example& example) {
  return fmt::format("{} (in example {})", with_real_names(message, shard, example), example.id);
}

void Origins::describe(const Shard& shard, const Example& example, std::span<const RowId> rows,
                       const ground::Visit& visit) const {
  const auto atoms = database(example.structure());
  const ground::Selection selection{.skip_missing_targets = options.skip_missing_targets,
                                    .rows = std::vector(rows.begin(), rows.end())};
  const std::size_t first_observation = atoms.variables() + atoms.deep_inputs();
  ground::describe(atoms, rules, selection, [&](std::optional<RowId> row, ground::GroundRule rule) {
    rule.id = rule_ids[index(rule.id)];
    for (auto& [predicate, arguments, coefficient, entry] : rule.atoms) {
      for (auto& argument : arguments) argument = with_real_names(argument, shard, example);
      if (!entry.column || index(*entry.column) < first_observation) continue;
      entry = {.value = shard.observations[example.observations + index(*entry.column) - first_observation]};
    }
    visit(row, rule);
  });
}

}  // namespace deephinge::learn
