#include "sweep.hpp"

#include <array>

namespace deephinge::solve {
namespace {

/// Holds bare pointers, which the compiler can keep in registers across the stores of a sweep.
class RowStepper {
 public:
  explicit RowStepper(State& state)
      : rows_(state.layout->rows.data()),
        columns_(state.layout->columns.data()),
        coefficients_(state.layout->coefficients.data()),
        constants_(state.constants),
        costs_(state.costs.data()),
        responses_(state.responses.data()),
        multipliers_(state.multipliers.data()),
        box_(state.box) {}

  [[gnu::always_inline]] double step(std::uint32_t row) const {
    const Range terms{rows_[row].start, rows_[row + 1].start};
    const Cost& cost = costs_[rows_[row].group];
    if (terms.size() == 2) return step_short<2>(row, terms.begin, cost);
    if (terms.size() == 3) return step_short<3>(row, terms.begin, cost);
    if (terms.size() == 1) return step_short<1>(row, terms.begin, cost);
    return step_exactly(row, terms, cost);
  }

 private:
  /// A step as if no variable were clipped, which can only be too short.
  template <std::uint32_t Size>
  [[gnu::always_inline]] double step_short(std::uint32_t row, std::size_t start, const Cost& cost) const {
    const double old = multipliers_[row];
    double residual = constants_[row] - cost.softness * old;
    double curvature = cost.softness;
    std::array<Response*, Size> responses{};
    std::array<double, Size> shifts{};
    for (std::size_t i = 0; i < Size; ++i) {
      const double a = coefficients_[start + i];
      responses[i] = &responses_[columns_[start + i]];
      shifts[i] = a * responses[i]->compliance;
      residual += a * box_(responses[i]->unclipped);
      curvature += a * shifts[i];
    }
    if (cost.weight == 0 && old == cost.low && residual <= 0) return 0;
    const double multiplier = clip(old + residual * (1 / curvature), cost.low, cost.high);
    const double change = multiplier - old;
    multipliers_[row] = multiplier;
    for (std::size_t i = 0; i < Size; ++i) responses[i]->unclipped -= change * shifts[i];
    return change * residual;
  }

  /// The dual's derivative along one multiplier, and how fast that falls.
  struct Derivative {
    double residual;
    double curvature;
  };

  /// Changes the row's multiplier by `change`, to `multiplier`, and looks at the row there.
  template <bool Moves>
  Derivative move(std::uint32_t row, Range terms, const Cost& cost, double multiplier, double change) const {
    Derivative at{constants_[row] - cost.softness * multiplier, cost.softness};
    for (std::size_t k = terms.begin; k < terms.end; ++k) {
      const double a = coefficients_[k];
      Response& response = responses_[columns_[k]];
      const double shift = a * response.compliance;
      if constexpr (Moves) response.unclipped -= change * shift;
      const double y = box_(response.unclipped);
      at.residual += a * y;
      at.curvature += a * shift * static_cast<int>(y == response.unclipped);
    }
    return at;
  }

  /// With every variable clipped, the step to where the first comes free, and a short step on from there.
  double cross_plateau(Range terms, double residual) const {
    double distance = infinity;
    double curvature = 0;
    for (std::uint32_t k = terms.begin; k < terms.end; ++k) {
      const Response response = responses_[columns_[k]];
      const double shift = coefficients_[k] * response.compliance;
      const double to_free = (response.unclipped - box_(response.unclipped)) / shift;
      if (to_free * residual > 0) distance = std::min(distance, std::abs(to_free));
      curvature += coefficients_[k] * shift;
    }
    return residual / curvature + (distance < infinity ? std::copysign(distance, residual) : 0);
  }

  /// In a long row, such as a sum to one, most variables are clipped and the short step is far too short. This finds
  /// the root of the piecewise linear derivative by Newton's method, inside a bracket.
  [[gnu::noinline]] double step_exactly(std::uint32_t row, Range terms, const Cost& cost) const {
    constexpr int most_steps = 12;
    const double old = multipliers_[row];
    double multiplier = old;
    Derivative at = move<false>(row, terms, cost, multiplier, 0);
    const double start = at.residual;
    double below = -infinity;
    double above = infinity;
    for (int count = 0; count < most_steps && std::abs(at.residual) > 1e-14 + 1e-3 * std::abs(start); ++count) {
      if (multiplier == (at.residual > 0 ? cost.high : cost.low)) break;
      (at.residual > 0 ? below : above) = multiplier;
      const double step = at.curvature > 0 ? at.residual / at.curvature : cross_plateau(terms, at.residual);
      double next = clip(multiplier + step, cost.low, cost.high);
      if (next == multiplier) break;
      if (next <= below || next >= above) next = 0.5 * (below + above);
      at = move<true>(row, terms, cost, next, next - multiplier);
      multiplier = next;
    }
    multipliers_[row] = multiplier;
    return (multiplier - old) * start;
  }

  const PackedRow* rows_;
  const std::uint32_t* columns_;
  const double* coefficients_;
  const double* constants_;
  const Cost* costs_;
  Response* responses_;
  double* multipliers_;
  Box box_;
};

}  // namespace

double sweep_tile(State& state, std::uint32_t tile, bool is_first) {
  const RowStepper stepper(state);
  const Range rows = state.layout->tiles[tile];
  std::uint32_t* working = state.working_rows.data() + rows.begin;
  double gain = 0;
  if (!is_first) {
    for (const std::uint32_t row : std::span(working, state.working_sizes[tile])) gain += stepper.step(row);
    return gain;
  }
  const double* multipliers = state.multipliers.data();
  std::uint32_t size = 0;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    gain += stepper.step(row);
    working[size] = row;
    size += multipliers[row] != state.cost(row).low ? 1 : 0;
  }
  state.working_sizes[tile] = size;
  return gain;
}

}  // namespace deephinge::solve
