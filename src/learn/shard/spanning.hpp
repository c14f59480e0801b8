// Rows over deep atoms that lie in several examples.
#pragma once

#include "deephinge/learn/shard.hpp"

namespace deephinge::learn {

/// The example that a deep atom counts for, and its input there.
struct InputPlace {
  std::uint32_t example = 0;
  std::uint32_t input = 0;
};

/// Adds a weighted row of `program`, all of whose columns are deep atoms, with the terms that lie in this rank's
/// examples.
void add_spanning_row(const solve::Program& program, std::size_t row, RuleId rule,
                      const std::function<InputPlace(std::size_t input)>& place_of, Shard& shard);

/// Call once all rows are added.
void sort_spanning_terms(SpanningRows& spanning);

}  // namespace deephinge::learn
