// What the readers of features have in common.
#pragma once

#include "deephinge/data/feature_files.hpp"

namespace deephinge::data {

/// A predicate whose atoms are the deep predicate's entities, to read ids as data files' arguments are read.
rules::Predicate entity_predicate(const rules::Predicate& deep);

/// Throws InputError unless one argument names an entity. `id` says what stands for that argument.
void require_single_id(const std::filesystem::path& path, const rules::Predicate& predicate, std::string_view id);

}  // namespace deephinge::data
