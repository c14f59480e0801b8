#include "spanning_energy.hpp"

namespace deephinge::learn {
namespace {

/// The unweighted cost of a row and its derivative.
std::pair<double, double> cost_and_slope(solve::RowKind kind, double distance) {
  using solve::RowKind;
  if (kind == RowKind::linear) return {distance, 1};
  if ((kind == RowKind::hinge || kind == RowKind::squared_hinge) && distance < 0) return {0, 0};
  if (kind == RowKind::square || kind == RowKind::squared_hinge) return {distance * distance, 2 * distance};
  return {std::abs(distance), distance == 0 ? 0 : std::copysign(1, distance)};
}

}  // namespace

void SpanningEnergy::add(const Example& example, std::span<const double> inputs) {
  const ExactSums sums(digits_);
  for (const auto& term : shard_->spanning.of(example)) {
    sums.add(2 * term.row, term.coefficient * inputs[term.input]);
    sums.add(2 * term.row + 1, std::abs(term.coefficient));
  }
}

Gradient SpanningEnergy::total(std::span<const double> weights, double factor, mpi::Group& group) {
  const auto& rows = shard_->spanning.rows;
  Gradient total{.weights = std::vector<double>(weights.size())};
  if (rows.empty()) return total;
  group.sum(digits_);
  const ExactSums sums(digits_);
  multipliers_.assign(rows.size(), 0);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double mass = sums[2 * row + 1];
    if (mass == 0 && rows[row].mass > 0) continue;
    const auto& plan = shard_->plan;
    const double held =
        mass > 0 ? mass / rows[row].mass : static_cast<double>(plan.batch) / static_cast<double>(plan.examples);
    const auto [cost, slope] = cost_and_slope(rows[row].kind, rows[row].constant + sums[2 * row] / held);
    const std::size_t rule = index(rows[row].rule);
    total.weights[rule] += factor * held * cost;
    total.value += factor * held * weights[rule] * cost;
    multipliers_[row] = factor * weights[rule] * slope;
  }
  return total;
}

void SpanningEnergy::add_gradient(const Example& example, std::span<double> input_gradient) const {
  for (const auto& term : shard_->spanning.of(example)) {
    input_gradient[term.input] += multipliers_[term.row] * term.coefficient;
  }
}

}  // namespace deephinge::learn
