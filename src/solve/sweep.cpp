#include "sweep.hpp"

#include "step.hpp"

namespace deephinge::solve {
namespace {

/// A row where it lies in the layout.
struct OneRow {
  double constant;
  std::size_t size;
  const std::uint32_t* columns;
  const double* coefficients;
  std::uint32_t own_group;

  std::uint32_t group(std::size_t /*lane*/) const { return own_group; }
  std::uint32_t column(std::size_t i, std::size_t /*lane*/) const { return columns[i]; }
  double coefficient(std::size_t i) const { return coefficients[i]; }
};

class RowStepper {
 public:
  explicit RowStepper(State& state)
      : stepper_(state),
        rows_(state.layout->rows.data()),
        columns_(state.layout->columns.data()),
        coefficients_(state.layout->coefficients.data()),
        constants_(state.constants),
        multipliers_(state.multipliers.data()),
        state_(state) {}

  /// Most rows are idle, but of the working rows only the hard ones are.
  template <bool IsWorking>
  [[gnu::always_inline]] double step(std::size_t number) const {
    const OneRow row = find(number);
    const bool likely_idle = !IsWorking || stepper_.cost(row, &Cost::weight) == 0;
    if (row.size == 2) return stepper_.step_short<2>(row, multipliers_[number], likely_idle);
    if (row.size == 3) return stepper_.step_short<3>(row, multipliers_[number], likely_idle);
    if (row.size == 1) return stepper_.step_short<1>(row, multipliers_[number], likely_idle);
    return step_exactly(number);
  }

 private:
  [[gnu::always_inline]] OneRow find(std::size_t number) const {
    const PackedRow row = rows_[number];
    return {constants_[number], rows_[number + 1].start - row.start, columns_ + row.start, coefficients_ + row.start,
            row.group};
  }

  /// With every variable clipped, the step to where the first comes free, and a short step on from there.
  double cross_plateau(const OneRow& row, double residual) const {
    double distance = infinity;
    double curvature = 0;
    for (std::size_t i = 0; i < row.size; ++i) {
      const Response response = state_.responses[row.columns[i]];
      const double shift = row.coefficients[i] * response.compliance;
      const double to_free = (response.unclipped - state_.box(response.unclipped)) / shift;
      if (to_free * residual > 0) distance = std::min(distance, std::abs(to_free));
      curvature += row.coefficients[i] * shift;
    }
    return residual / curvature + (distance < infinity ? std::copysign(distance, residual) : 0);
  }

  /// In a long row, such as a sum to one, most variables are clipped and the short step is far too short. This finds
  /// the root of the piecewise linear derivative by Newton's method, inside a bracket.
  [[gnu::noinline]] double step_exactly(std::size_t number) const {
    constexpr int most_steps = 12;
    const OneRow row = find(number);
    const double old = multipliers_[number];
    double multiplier = old;
    auto at = stepper_.look<false>(row, multiplier);
    const double start = at.residual;
    double below = -infinity;
    double above = infinity;
    for (int count = 0; count < most_steps && is_unfinished(start, at.residual); ++count) {
      if (multiplier == stepper_.cost(row, at.residual > 0 ? &Cost::high : &Cost::low)) break;
      (at.residual > 0 ? below : above) = multiplier;
      const double step = at.curvature > 0 ? at.residual / at.curvature : cross_plateau(row, at.residual);
      double next = stepper_.allowed(row, multiplier + step);
      if (next == multiplier) break;
      if (next <= below || next >= above) next = 0.5 * (below + above);
      at = stepper_.look<true>(row, next, next - multiplier);
      multiplier = next;
    }
    multipliers_[number] = multiplier;
    return (multiplier - old) * start;
  }

  Stepper<OneRow> stepper_;
  const PackedRow* rows_;
  const std::uint32_t* columns_;
  const double* coefficients_;
  const double* constants_;
  double* multipliers_;
  const State& state_;
};

}  // namespace

double sweep_rows(State& state, std::span<const std::uint32_t> rows) {
  const RowStepper stepper(state);
  double gain = 0;
  for (const std::uint32_t row : rows) gain += stepper.step<true>(row);
  return gain;
}

double sweep_whole_tile(State& state, std::uint32_t tile) {
  const RowStepper stepper(state);
  const Range rows = state.layout->tiles[tile];
  std::uint32_t* working = state.working_rows.data() + rows.begin;
  const double* multipliers = state.multipliers.data();
  double gain = 0;
  std::uint32_t size = 0;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    gain += stepper.step<false>(row);
    working[size] = row;
    size += multipliers[row] != state.cost(row).low ? 1 : 0;
  }
  state.working_sizes[tile] = size;
  return gain;
}

}  // namespace deephinge::solve
