#include "spanning.hpp"

#include <algorithm>
#include <cmath>

namespace deephinge::learn {

void add_spanning_row(const solve::Program& program, std::size_t row, RuleId rule,
                      const std::function<InputPlace(std::size_t input)>& place_of, Shard& shard) {
  auto& [rows, terms] = shard.spanning;
  SpanningRows::Row added{rule, program.kinds[index(program.groups[row])], program.constants[row]};
  if (solve::is_hard(added.kind)) return;
  std::vector<std::uint32_t> examples;
  for (std::size_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
    const auto [example, input] = place_of(index(program.columns[term]) - program.variables);
    examples.push_back(example);
    added.mass += std::abs(program.coefficients[term]);
    if (std::ranges::binary_search(shard.plan.owned, example)) {
      terms.push_back({example, input, static_cast<std::uint32_t>(rows.size()), program.coefficients[term]});
    }
  }
  std::ranges::sort(examples);
  added.examples = std::unique(examples.begin(), examples.end()) - examples.begin();
  rows.push_back(added);
}

void sort_spanning_terms(SpanningRows& spanning) {
  std::ranges::stable_sort(spanning.terms, {}, &SpanningRows::Term::example);
}

}  // namespace deephinge::learn
