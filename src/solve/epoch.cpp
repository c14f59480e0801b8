#include "epoch.hpp"

#include <utility>

#include "certificate.hpp"

namespace deephinge::solve {
namespace {

constexpr double most_imbalance = 1024;

double square(double value) { return value * value; }

/// Where a row comes among the component's variables, soft rows and hard rows.
std::size_t position_of(const Component& component, std::uint32_t row) {
  const bool is_hard = row >= component.hard.begin;
  return component.variables.size() +
         (is_hard ? component.soft.size() + (row - component.hard.begin) : row - component.soft.begin);
}

/// Sums on_variable(position, variable) and on_row(position, row) over a component.
template <class OnVariable, class OnRow>
double sum_coordinates(const Component& component, const OnVariable& on_variable, const OnRow& on_row) {
  std::uint32_t offset = 0;
  double total = 0;
  const auto add = [&](Range all, const auto& visit) {
    total += sum_chunks(all, [&](Range some) {
      double sum = 0;
      for (std::uint32_t i = some.begin; i < some.end; ++i) sum += visit(offset + (i - all.begin), i);
      return sum;
    });
    offset += all.size();
  };
  add(component.variables, on_variable);
  add(component.soft, on_row);
  add(component.hard, on_row);
  return total;
}

double dual_curvature(const State& state, std::uint32_t row) {
  const Layout& layout = *state.layout;
  double curvature = state.cost(row).softness;
  for_terms(layout.terms(row), [&](std::uint32_t k) {
    curvature += layout.coefficients[k] * layout.coefficients[k] * state.responses[layout.columns[k]].compliance;
  });
  return curvature;
}

}  // namespace

void Epoch::begin(const State& state, const Component& component) {
  origins_.resize(component.variables.size() + component.swept_rows());
  sums_.assign(origins_.size(), 0);
  points_ = 1;
  sweeps_ = 0;
  sum_coordinates(
      component, [&](std::uint32_t i, std::uint32_t j) { return origins_[i] = state.values[j]; },
      [&](std::uint32_t i, std::uint32_t row) { return origins_[i] = state.multipliers[row]; });
}

double Epoch::add(const State& state, const Component& component, std::size_t sweeps) {
  ++points_;
  sweeps_ += sweeps;
  const auto record = [&, weight = static_cast<double>(sweeps)](std::uint32_t i, double now) {
    const double offset = now - origins_[i];
    sums_[i] += static_cast<float>(weight * offset);
    return square(offset);
  };
  const double displacement = sum_coordinates(
      component, [&](std::uint32_t i, std::uint32_t j) { return record(i, state.values[j]) * state.proximals[j].rho; },
      [&](std::uint32_t i, std::uint32_t row) {
        const double squared = record(i, state.multipliers[row]);
        return squared > 0 ? squared * dual_curvature(state, row) : 0;
      });
  return displacement / static_cast<double>(sweeps_ * sweeps_);
}

void Epoch::rebalance(State& state, const Component& component) {
  const Layout& layout = *state.layout;
  const Range variables = component.variables;
  // Squared distances, in units of energy. The rows' is that of their forces, each by itself.
  std::vector<double> row_travels(variables.size());
  sum_rounds(layout, component, [&](std::uint32_t tile) {
    const Range rows = layout.tiles[tile];
    const double* origin = &origins_[position_of(component, rows.begin)];
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      const double offset = state.multipliers[row] - *origin++;
      if (offset == 0) continue;
      for_terms(layout.terms(row), [&](std::uint32_t k) {
        row_travels[layout.columns[k] - variables.begin] += square(offset * layout.coefficients[k]);
      });
    }
    return 0.0;
  });
  const auto row_travel = [&](std::uint32_t j) {
    return row_travels[j - variables.begin] * state.responses[j].compliance;
  };
  const auto own_travel = [&](std::uint32_t j) {
    return 2 * square(state.values[j] - origins_[j - variables.begin]) * state.proximals[j].rho;
  };
  const double total = sum_chunks(variables, [&](Range some) {
    double sum = 0;
    for (std::uint32_t j = some.begin; j < some.end; ++j) sum += row_travel(j) + own_travel(j);
    return sum;
  });

  // A variable where little happened is left as it is.
  const double little = 0.01 * total / variables.size() + std::numeric_limits<double>::min();
  balances_.resize(variables.size(), 1);
  for_indices(variables, [&](std::uint32_t j) {
    const double factor = clip(std::sqrt(std::sqrt((row_travel(j) + little) / (own_travel(j) + little))), 0.5, 2);
    float& balance = balances_[j - variables.begin];
    const double before =
        std::exchange(balance, static_cast<float>(clip(balance * factor, 1 / most_imbalance, most_imbalance)));
    state.proximals[j].stiffness *= balance / before;
  });
}

void Epoch::move_to_mean(State& state, const Component& component) const {
  const auto mean = [&](std::uint32_t i, double last) {
    constexpr double share_of_last = 0.3;
    const double plain = origins_[i] + sums_[i] / static_cast<double>(sweeps_);
    return plain + share_of_last * (last - plain);
  };
  sum_coordinates(
      component,
      [&](std::uint32_t i, std::uint32_t j) { return state.values[j] = state.box(mean(i, state.values[j])); },
      [&](std::uint32_t i, std::uint32_t row) {
        double& multiplier = state.multipliers[row];
        return multiplier = clip(mean(i, multiplier), state.cost(row).low, state.cost(row).high);
      });
  gather_forces(state, component);
}

}  // namespace deephinge::solve
