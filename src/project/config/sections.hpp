// The parts of a model file, each read from its value.
#pragma once

#include "value.hpp"

namespace deephinge::project {

inline constexpr std::array kListedPartitions{data::Partition::observations, data::Partition::targets,
                                              data::Partition::truth};

/// Nested names are joined by dots, and the items of a list by commas. Nothing gives no options.
Options read_options(const Value* section);

ListedFile read_path(const Value& value, const ModelText& source);

/// The text of a model or rule file, if it is within the limit.
std::string read_model_file(const std::filesystem::path& path);

/// Adds a predicate named by the entry's key, "Name" or "Name/2", with its arity and types if they are given.
rules::Predicate& declare_predicate(const Value& entry, const Value* arity, const Value* types, Config& config);

/// Adds a path, or a list of paths and rows.
void read_sources(const Value& listed, data::Partition partition, std::optional<Phase> phase, const ModelText& source,
                  PredicateConfig& predicate);

/// Needs the options and the networks.
void read_predicates(const Value& section, Config& config);

void read_networks(const Value& section, Config& config);

/// A list of rules, or the path of a rule file. Needs the schema.
std::vector<rules::Rule> read_rules(const Value& section, Config& config, const Warn& warn);

/// The older data file, and the rule file beside it.
void read_legacy_sections(const Value& root, Config& config, const Warn& warn);

[[noreturn]] void refuse_function(const Value& function, std::string_view predicate);

}  // namespace deephinge::project
