// What it takes to ground a shard's structures, which is kept so that their rows can be described later.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "canonical.hpp"
#include "deephinge/learn/shard.hpp"

namespace deephinge::learn {

struct Origins {
  struct Origin {
    CanonicalFacts canonical;
    std::size_t first_example = 0;
    std::size_t examples = 0;
    std::vector<std::pair<Labelling*, data::Facts>> truths;
    std::unique_ptr<solve::Program> undecided;  ///< As in its grounding, if there are such rows.
  };

  rules::Schema schema;
  std::vector<rules::Rule> rules;  ///< Without those that span examples.
  std::vector<RuleId> rule_ids;    ///< Of those rules in the model.
  data::Symbols symbols;           ///< With the placeholders.
  std::optional<ground::Database> shared;
  ground::Options options;
  absl::flat_hash_map<const Structure*, Origin> of;

  ground::Database database(const Structure& structure) const {
    const auto& [facts, symbolic] = of.at(&structure).canonical;
    return {*shared, facts, symbolic};
  }

  /// Makes room in the symbols for this many of an example's names.
  void add_placeholders(std::size_t count);

  /// As Shard::describe.
  void describe(const Shard& shard, const Example& example, std::span<const RowId> rows,
                const ground::Visit& visit) const;
};

/// Puts an example's names in place of the placeholders in a text.
std::string with_real_names(std::string text, const Shard& shard, const Example& example);

/// The same for a message, which then also names the example.
std::string in_example(const std::string& message, const Shard& shard, const Example& example);

}  // namespace deephinge::learn
