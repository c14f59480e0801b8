#include "warnings.hpp"

#include <cmath>

namespace deephinge::learn {
namespace {

/// Whether the example breaks a rule that has no warning yet.
bool breaks_another(const solve::Program& rows, const Shard& shard, const Example& example, const Warnings& warnings) {
  const auto& structure = example.structure();
  const std::size_t first_observation = structure.program.variables + structure.deep_inputs;
  const auto observations = shard.observations_of(example);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    double d = rows.constants[row];
    for (std::size_t k = rows.starts[row]; k < rows.starts[row + 1]; ++k) {
      d += rows.coefficients[k] * observations[index(rows.columns[k]) - first_observation];
    }
    if (rows.kinds[index(rows.groups[row])] == solve::RowKind::equality) d = std::abs(d);
    if (d > ground::kReportedViolation && !warnings.contains(rows.groups[row])) return true;
  }
  return false;
}

ground::Grounding ground_with_own_values(const Origins& origins, const Shard& shard, const Example& example) {
  auto [facts, symbolic] = origins.of.at(&example.structure()).canonical;
  const double* next = shard.observations_of(example).data();
  for (const auto id : origins.schema.ids()) {
    auto& values = facts.at(id, data::Partition::observations).values;
    for (std::size_t row = 0; row < symbolic[index(id)].size(); ++row) {
      if (symbolic[index(id)][row]) values[row] = *next++;
    }
  }
  return ground::ground({*origins.shared, facts}, origins.rules, origins.options);
}

}  // namespace

Warnings warnings_of(const ground::Grounding& grounding, const Origins& origins, const Shard& shard,
                     const Example& example) {
  Warnings warnings;
  for (std::size_t i = 0; i < grounding.warnings.size(); ++i) {
    warnings[origins.rule_ids[index(grounding.warned_rules[i])]].push_back(
        in_example(grounding.warnings[i], shard, example));
  }
  return warnings;
}

void add_broken_by_own_values(const Origins& origins, const Shard& shard, Warnings& warnings) {
  for (const auto& example : shard.examples) {
    const auto& rows = origins.of.at(&example.structure()).undecided;
    if (!rows || !breaks_another(*rows, shard, example, warnings)) continue;
    warnings.merge(warnings_of(ground_with_own_values(origins, shard, example), origins, shard, example));
  }
}

}  // namespace deephinge::learn
