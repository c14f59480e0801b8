#include "decode.hpp"

#include <algorithm>

namespace deephinge::learn {
namespace {

constexpr double kCertain = 0.99;  ///< A category this confident is fixed in any round.
constexpr std::size_t kMostRetries = 64;

bool declares_categories(const rules::Rule& rule) {
  const auto* linear = std::get_if<rules::Linear>(&rule.body);
  return !rule.weight && linear != nullptr && linear->relation == rules::Linear::Relation::equal &&
         linear->summands.size() == 1;
}

}  // namespace

std::vector<Category> weighted_categories(const solve::Program& program, std::span<const rules::Rule> rules) {
  std::vector<bool> touched(program.variables + program.inputs);
  for (std::size_t row = 0; row < program.rows(); ++row) {
    if (!rules[index(program.groups[row])].weight) continue;
    for (const auto column : program.columns_of(row)) touched[index(column)] = true;
  }
  std::vector<Category> categories;
  for (std::size_t row = 0; row < program.rows(); ++row) {
    const auto columns = program.columns_of(row);
    if (declares_categories(rules[index(program.groups[row])]) &&
        std::ranges::all_of(program.coefficients_of(row),
                            [&](double factor) { return factor == -program.constants[row]; }) &&
        std::ranges::all_of(columns, [&](AtomId column) { return index(column) < program.variables; }) &&
        std::ranges::any_of(columns, [&](AtomId column) { return touched[index(column)]; })) {
      categories.push_back(columns);
    }
  }
  return categories;
}

bool decode(const solve::Program& program, std::vector<Category> categories, const solve::Values& values,
            const solve::Options& options, std::size_t rounds, std::vector<double>& state, SolveCounts& counts) {
  std::vector<double> current = state;
  const auto value = [&](AtomId atom) { return current[index(atom)]; };
  const auto best = [&](Category category) { return *std::ranges::max_element(category, {}, value); };
  std::vector<solve::Pin> pins;
  std::vector<bool> pinned(program.variables);
  solve::Solution solution;
  solve::Options round_options = options;
  // Pins the best class of the last `count` categories at `target`, and keeps that if the rest can still be solved.
  const auto attempt = [&](std::size_t count, double target) {
    const std::size_t kept = pins.size();
    for (const auto category : std::span(categories).last(count)) {
      if (const auto atom = best(category); !pinned[index(atom)]) {
        pinned[index(atom)] = true;
        pins.push_back({atom, target});
      }
    }
    // Before the last round, a solve has only to rank the classes.
    round_options.polish = options.polish && count == categories.size();
    solve::solve(solve::Problem(program, pins), values, round_options, solution);
    counts.count(solution);
    if (solution.status == solve::Status::optimal) {
      current.swap(solution.values);
      return true;
    }
    for (; pins.size() > kept; pins.pop_back()) pinned[index(pins.back().variable)] = false;
    return false;
  };

  std::size_t retries = 0;
  while (!categories.empty()) {
    const auto confidence = [&](Category category) { return value(best(category)); };
    std::ranges::stable_sort(categories, {}, confidence);
    const std::size_t certain = categories.end() - std::ranges::lower_bound(categories, kCertain, {}, confidence);
    std::size_t count = std::max(certain, (categories.size() + rounds - 1) / rounds);
    for (; count > 0 && !attempt(count, 1); count /= 2) {
      if (++retries > kMostRetries) return false;
    }
    // Even the most confident choice alone is infeasible: rule it out, so that its category takes the next.
    if (count == 0 && !attempt(1, 0)) return false;
    categories.resize(categories.size() - count);
    rounds = std::max<std::size_t>(rounds - 1, 1);
  }
  state = std::move(current);
  return true;
}

}  // namespace deephinge::learn
