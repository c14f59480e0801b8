// The data file of PSL 2.3 and older.
#include <algorithm>

#include "deephinge/rules/parse.hpp"
#include "sections.hpp"

namespace deephinge::project {
namespace {

/// `Name/2: open`, or a list of such words and of maps that give types.
void read_legacy_predicate(const Value& entry, Config& config) {
  const Value* types = nullptr;
  std::optional<bool> open;
  for (const auto& item : entry.kind == Value::Kind::list ? std::span(entry.items) : std::span(&entry, 1)) {
    if (item.kind == Value::Kind::map) {
      item.allow_keys({"types", "implementation"});
      if (const Value* function = item.find("implementation")) refuse_function(*function, entry.key);
      types = item.find("types");
    } else if (const std::size_t word = item.choice("property", {"open", "closed", "block"}); word < 2) {
      open = word == 0;
    }
  }
  if (!open) entry.name().fail("say whether the predicate is open or closed");
  declare_predicate(entry, nullptr, types, config).force_open = *open;
}

void read_legacy_partition(const Value& section, data::Partition partition, Config& config) {
  for (const auto& entry : section.map("a map of predicates to paths")) {
    const std::string name = entry.key.substr(0, entry.key.find('/'));
    const auto id = config.schema.find(name);
    if (!id) entry.name().fail("the predicate {} is not declared{}", rules::quote(name), config.schema.suggest(name));
    if (partition == data::Partition::targets && !config.schema[*id].force_open) {
      entry.name().fail("{} has targets, so declare it open", name);
    }
    read_sources(entry, partition, {}, config.source, config.predicates[index(*id)]);
  }
}

}  // namespace

void read_legacy_sections(const Value& root, Config& config, const Warn& warn) {
  root.allow_keys({"predicates", "observations", "targets", "truth"});
  for (const auto& entry : root.require("predicates").map("a map of predicates, such as Knows/2: open")) {
    read_legacy_predicate(entry, config);
  }
  for (const auto partition : kListedPartitions) {
    if (const Value* section = root.find(data::name(partition))) read_legacy_partition(*section, partition, config);
  }
  for (const auto& [file, text] : config.source.rule_files) {
    config.common.rules = rules::parse_rules(text, {file}, config.schema, warn);
  }
}

}  // namespace deephinge::project
