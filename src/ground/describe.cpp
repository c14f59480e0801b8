#include "deephinge/ground/describe.hpp"

#include <algorithm>

#include "row.hpp"

namespace deephinge::ground {

void describe(const Database& database, std::span<const rules::Rule> rules, const Selection& selection,
              const Visit& visit) {
  std::vector<RowId> wanted = selection.rows.value_or(std::vector<RowId>());
  std::ranges::sort(wanted);
  const std::size_t end_row = !selection.rows ? SIZE_MAX : wanted.empty() ? 0 : index(wanted.back()) + 1;
  const bool rowless = selection.never_violated && !selection.rows;
  std::uint32_t next_row = 0;
  for (std::uint32_t r = 0; r < rules.size() && next_row < end_row; ++r) {
    const Plan plan(database, rules[r], {selection.skip_missing_targets, rowless});
    Join join(plan);
    RowMaker maker(plan, join);
    const auto report = [&](std::optional<RowId> row) {
      GroundRule ground_rule = maker.ground_rule();
      ground_rule.id = RuleId{r};
      visit(row, ground_rule);
    };
    while (next_row < end_row && join.next()) {
      const Outcome outcome = maker.check(maker.make());
      if (outcome == Outcome::never_violated && rowless) report(std::nullopt);
      if (outcome != Outcome::row) continue;
      const RowId row{next_row++};
      if (!selection.rows || std::ranges::binary_search(wanted, row)) report(row);
    }
  }
}

}  // namespace deephinge::ground
