#include "report.hpp"

namespace deephinge::solve {
namespace {

/// Adds weighted rows' costs to their groups' potentials.
void add_potentials(State& state, Range rows, double* potentials) {
  const Layout& layout = *state.layout;
  const std::uint32_t folded_end = layout.components.back().folded.end;
  for (std::uint32_t row = rows.begin; row < rows.end;) {
    const std::uint32_t group = layout.rows[row].group;
    const Cost cost = state.costs[group];
    double sum = potentials[group];
    for (; row < rows.end && layout.rows[row].group == group; ++row) {
      const double d = state.distance(row);
      sum += potential(cost.kind, d);
      if (row >= folded_end) continue;
      const bool is_line = !is_squared(cost.kind) && layout.terms(row).size() > 0;
      state.multipliers[row] = is_line ? cost.weight : cost.slope(d);
    }
    potentials[group] = sum;
  }
}

void report_potentials(State& state, std::vector<double>& potentials) {
  const Range rows = state.layout->weighted_rows();
  potentials = state.layout->settled_potentials;
  if (rows.size() <= chunk_size) return add_potentials(state, rows, potentials.data());
  std::vector<std::vector<double>> parts(chunks_of(rows).size());
  for_chunks(rows, [&](Range some) {
    std::vector<double>& part = parts[some.begin / chunk_size];
    part.resize(potentials.size());
    add_potentials(state, some, part.data());
  });
  for (const std::vector<double>& part : parts) {
    std::transform(part.begin(), part.end(), potentials.begin(), potentials.begin(), std::plus<>());
  }
}

}  // namespace

void report_point(State& state, const Values& values, Solution& solution) {
  const Layout& layout = *state.layout;
  solution.values = layout.fixings.values;
  for (std::size_t j = 0; j < state.values.size(); ++j) solution.values[layout.variable_origins[j]] = state.values[j];

  report_potentials(state, solution.potentials);
  solution.energy = std::inner_product(values.tilt.begin(), values.tilt.end(), solution.values.begin(), 0.0);
  for (std::size_t group = 0; group < state.costs.size(); ++group) {
    solution.energy += state.costs[group].weight * solution.potentials[group];
  }

  solution.input_gradient.assign(layout.program->inputs, 0.0);
  for (const auto [row, input, coefficient] : layout.input_terms) {
    solution.input_gradient[input] += coefficient * state.multipliers[row];
  }
}

void report_multipliers(const State& state, const Values& values, Solution& solution) {
  const Layout& layout = *state.layout;
  const Program& program = *layout.program;
  solution.multipliers.resize(program.rows());
  for_indices(first(program.rows()), [&](std::uint32_t row) {
    // Right for the rows that are settled or never active; the packed ones are overwritten.
    const Cost& cost = state.costs[index(program.groups[row])];
    solution.multipliers[row] = is_hard(cost.kind) ? 0 : cost.slope(reach_of(program, layout.fixings, row).greatest);
  });
  for_indices(first(layout.row_origins.size()),
              [&](std::uint32_t row) { solution.multipliers[layout.row_origins[row]] = state.multipliers[row]; });
  recover_multipliers(program, layout.fixings, values.tilt, solution.multipliers);
}

}  // namespace deephinge::solve
