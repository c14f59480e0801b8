// Grounding's warnings for a shard of examples: for each rule, those of one example.
#pragma once

#include <map>

#include "origins.hpp"

namespace deephinge::learn {

/// By the model's rules.
using Warnings = std::map<RuleId, std::vector<std::string>>;

/// The warnings from grounding an example, or its structure, with its own names.
Warnings warnings_of(const ground::Grounding& grounding, const Origins& origins, const Shard& shard,
                     const Example& example);

/// A structure is ground without its examples' observed values. This adds the hard rules that those alone break.
void add_broken_by_own_values(const Origins& origins, const Shard& shard, Warnings& warnings);

}  // namespace deephinge::learn
