#include "epoch.hpp"

#include "certificate.hpp"

namespace deephinge::solve {
namespace {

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
    return offset * offset;
  };
  const double displacement = sum_coordinates(
      component, [&](std::uint32_t i, std::uint32_t j) { return record(i, state.values[j]) * state.proximals[j].rho; },
      [&](std::uint32_t i, std::uint32_t row) {
        const double square = record(i, state.multipliers[row]);
        return square > 0 ? square * dual_curvature(state, row) : 0;
      });
  return displacement / static_cast<double>(sweeps_ * sweeps_);
}

void Epoch::move_to_mean(State& state, const Component& component) const {
  const auto mean = [&](std::uint32_t i) { return origins_[i] + sums_[i] / static_cast<double>(sweeps_); };
  sum_coordinates(
      component, [&](std::uint32_t i, std::uint32_t j) { return state.values[j] = state.box(mean(i)); },
      [&](std::uint32_t i, std::uint32_t row) {
        return state.multipliers[row] = clip(mean(i), state.cost(row).low, state.cost(row).high);
      });
  gather_forces(state, component);
}

}  // namespace deephinge::solve
