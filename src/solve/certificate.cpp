#include "certificate.hpp"

#include <algorithm>

namespace deephinge::solve {
namespace {

constexpr std::uint8_t full_lease = 3;

Certificate certify_variables(const State& state, Range variables) {
  Certificate sum;
  for (std::uint32_t j = variables.begin; j < variables.end; ++j) {
    const OwnCost own = state.own_costs[j];
    const OwnCost lagrangian{own.curvature, own.slope + state.forces[j]};
    const double y = state.values[j];
    const double best = lagrangian.minimiser(state.box);
    sum.energy += own.at(y);
    sum.variable_slack += (y - best) * (0.5 * own.curvature * (y + best) + lagrangian.slope);
  }
  return sum;
}

/// With `MostlyIdle`, a branch passes over idle rows; otherwise it would be mispredicted too often.
template <bool Hard, bool MostlyIdle>
Certificate certify_tile(State& state, std::uint32_t tile) {
  const Layout& layout = *state.layout;
  const Range rows = layout.tiles[tile];
  const PackedRow* packed = layout.rows.data();
  const std::uint32_t* columns = layout.columns.data();
  const double* coefficients = layout.coefficients.data();
  const double* constants = state.constants;
  const double* values = state.values.data();
  const double* multipliers = state.multipliers.data();
  const Cost* costs = state.costs.data();
  std::uint8_t* leases = state.leases.data();
  std::uint32_t* working = state.working_rows.data() + rows.begin;
  std::uint32_t size = 0;
  Certificate sum;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    double d = constants[row];
    for_terms({packed[row].start, packed[row + 1].start},
              [&](std::uint32_t k) { d += coefficients[k] * values[columns[k]]; });
    const Cost& cost = costs[packed[row].group];
    const double multiplier = multipliers[row];
    if (MostlyIdle && d <= 0 && leases[row] == 0 && multiplier == 0 && cost.low == 0) continue;
    if constexpr (Hard) {
      sum.violation = std::max(sum.violation, cost.low < 0 ? std::abs(d) : d);
      sum.hard_work += multiplier * d;
    } else {
      const double energy = cost.weight * potential(cost.kind, d);
      sum.energy += energy;
      sum.row_slack += energy - multiplier * (d - 0.5 * cost.softness * multiplier);
    }
    const int idle = (int{multiplier == cost.low} & int{d <= 0}) | (int{multiplier == cost.high} & int{d >= 0});
    const int lease = std::max(leases[row] - 1, (1 - idle) * full_lease);
    leases[row] = static_cast<std::uint8_t>(lease);
    working[size] = row;
    size += lease > 0 ? 1 : 0;
  }
  state.working_sizes[tile] = size;
  return sum;
}

/// A weighted sum of hard rows, each less the margin. If its least value in the box is positive, they cannot all hold.
class Combination {
 public:
  Combination(const State& state, const Component& component, double margin)
      : state_(state), variables_(component.variables), margin_(margin), slopes_(variables_.size()) {}

  double least() const { return least_; }

  /// With `sign` −1, takes out a row that was added.
  void add(std::uint32_t row, double weight, double sign) {
    const Layout& layout = *state_.layout;
    least_ += sign * (weight * state_.constants[row] - margin_ * std::abs(weight));
    for_terms(layout.terms(row), [&](std::uint32_t k) {
      double& slope = slopes_[layout.columns[k] - variables_.begin];
      least_ -= std::min(slope, 0.0);
      slope += sign * weight * layout.coefficients[k];
      least_ += std::min(slope, 0.0);
    });
  }

 private:
  const State& state_;
  Range variables_;
  double margin_;
  std::vector<double> slopes_;
  double least_ = 0;
};

/// Drops every row that the proof can do without, the lightest first. Rows whose loss does not weaken it go before the
/// others, so that what is left of a broken-up conflict does not use up the room for dropping whole ones.
void prune(Combination& combination, Range hard, std::span<const double> direction, std::vector<std::uint32_t>& kept) {
  constexpr int passes = 8;
  const auto weight = [&](std::uint32_t row) { return direction[row - hard.begin]; };
  std::stable_sort(kept.begin(), kept.end(), [&](auto a, auto b) { return std::abs(weight(a)) < std::abs(weight(b)); });
  const double floor = std::min(combination.least(), 1e-6 * std::abs(weight(kept.back())));
  for (int pass = 0; pass < 2 * passes; ++pass) {
    std::erase_if(kept, [&](std::uint32_t row) {
      const double needed = pass % 2 == 0 ? combination.least() : floor;
      combination.add(row, weight(row), -1);
      if (combination.least() >= needed) return true;
      combination.add(row, weight(row), 1);
      return false;
    });
  }
}

}  // namespace

void gather_forces(State& state, const Component& component) {
  const Layout& layout = *state.layout;
  std::ranges::fill(part(state.forces, component.variables), 0.0);
  for_rounds(layout, component, [&](std::uint32_t tile) {
    for (std::uint32_t row = layout.tiles[tile].begin; row < layout.tiles[tile].end; ++row) {
      const double multiplier = state.multipliers[row];
      for_terms(layout.terms(row),
                [&](std::uint32_t k) { state.forces[layout.columns[k]] += multiplier * layout.coefficients[k]; });
    }
  });
}

Certificate certify(State& state, const Component& component) {
  return sum_chunks(component.variables, [&](Range variables) { return certify_variables(state, variables); }) +
         sum_tiles(component, [&](std::uint32_t tile) {
           const Range rows = state.layout->tiles[tile];
           if (rows.begin >= component.hard.begin) return certify_tile<true, true>(state, tile);
           const bool mostly_idle = 8 * state.working_sizes[tile] < rows.size();
           return mostly_idle ? certify_tile<false, true>(state, tile) : certify_tile<false, false>(state, tile);
         });
}

std::vector<RowId> find_conflict(const State& state, const Component& component, std::vector<double> direction,
                                 double margin) {
  const Range hard = component.hard;
  Combination combination(state, component, margin);
  std::vector<std::uint32_t> kept;
  for (std::uint32_t row = hard.begin; row < hard.end; ++row) {
    double& weight = direction[row - hard.begin];
    weight = std::max(weight, state.cost(row).low);
    if (weight == 0) continue;
    combination.add(row, weight, 1);
    kept.push_back(row);
  }
  std::vector<RowId> conflict;
  if (combination.least() > 0) {
    prune(combination, hard, direction, kept);
    for (const std::uint32_t row : kept) conflict.push_back(RowId{state.layout->row_origins[row]});
  }
  return conflict;
}

}  // namespace deephinge::solve
