#include "state.hpp"

#include <stdexcept>

namespace deephinge::solve {
namespace {

void check_values(const Program& program, const Values& values) {
  if (values.weights.size() != program.kinds.size() || values.inputs.size() != program.inputs ||
      (!values.tilt.empty() && values.tilt.size() != program.variables)) {
    throw std::invalid_argument("a solve needs a weight for each group, each input, and no tilt or one per variable");
  }
  for (std::size_t group = 0; group < program.kinds.size(); ++group) {
    const RowKind kind = program.kinds[group];
    if (values.weights[group] < 0 && !is_hard(kind) && kind != RowKind::linear) {
      throw std::invalid_argument("only a linear row may have a negative weight");
    }
  }
}

}  // namespace

void load(State& state, const Layout& layout, const Values& values) {
  const Program& program = *layout.program;
  check_values(program, values);
  state.layout = &layout;
  state.costs.resize(program.kinds.size());
  std::transform(program.kinds.begin(), program.kinds.end(), values.weights.begin(), state.costs.begin(), cost_of);

  state.constants = layout.constants.data();
  if (!layout.input_terms.empty()) {
    state.shifted_constants.resize(layout.constants.size());
    std::copy(layout.constants.begin(), layout.constants.end(), state.shifted_constants.begin());
    for (const auto [row, input, coefficient] : layout.input_terms) {
      state.shifted_constants[row] += coefficient * values.inputs[input];
    }
    state.constants = state.shifted_constants.data();
  }

  const auto resize = [](std::size_t size, auto&... buffers) { (buffers.resize(size), ...); };
  resize(layout.variable_origins.size(), state.own_costs, state.values, state.forces, state.responses, state.proximals);
  resize(layout.constants.size(), state.multipliers, state.working_rows, state.leases);
  resize(layout.tiles.size(), state.working_sizes);
}

double fold(State& state, const Component& component, std::span<const double> tilt) {
  const Layout& layout = *state.layout;
  for (std::uint32_t j = component.variables.begin; j < component.variables.end; ++j) {
    state.own_costs[j] = {0, tilt.empty() ? 0 : tilt[layout.variable_origins[j]]};
  }
  double constant = 0;
  for (std::uint32_t row = component.folded.begin; row < component.folded.end; ++row) {
    const Range terms = layout.terms(row);
    if (terms.size() == 0) continue;
    const Cost& cost = state.cost(row);
    const double a = layout.coefficients[terms.begin];
    const double c = state.constants[row];
    OwnCost& own = state.own_costs[layout.columns[terms.begin]];
    if (is_squared(cost.kind)) {
      own.curvature += 2 * cost.weight * a * a;
      own.slope += 2 * cost.weight * a * c;
      constant += cost.weight * c * c;
    } else {
      own.slope += cost.weight * a;
      constant += cost.weight * c;
    }
  }
  return constant;
}

}  // namespace deephinge::solve
