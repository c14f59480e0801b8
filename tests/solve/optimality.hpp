// Checks a solution from the program alone, with none of the solver's code.
#pragma once

#include <gtest/gtest.h>

#include "families.hpp"

namespace deephinge::solve {

using families::Model;

inline Solution solved(const Model& model, Options options = {}, WarmStart* warm = nullptr) {
  options.multipliers = true;
  Solution solution;
  solve(Problem(model.program, model.pins), model.values(), options, solution, warm);
  return solution;
}

/// The primal and the Lagrangian dual, each from its definition.
struct Audit {
  double energy = 0;
  double bound = 0;  ///< −∞ if a multiplier is out of its range.
  double violation = 0;
  std::vector<double> potentials;
  std::vector<double> slopes;  ///< Σ multiplier · coefficient, for each column.
};

inline void audit_row(RowKind kind, double weight, double d, double multiplier, double& potential, Audit& audit) {
  using enum RowKind;
  const bool one_sided = kind == hinge || kind == squared_hinge || kind == inequality;
  const double distance = one_sided ? std::max(d, 0.0) : std::abs(d);
  bool in_range = !one_sided || multiplier >= 0;
  if (is_hard(kind)) {
    audit.violation = std::max(audit.violation, distance);
  } else if (kind == squared_hinge || kind == square) {
    potential += distance * distance;
    if (multiplier != 0) audit.bound -= multiplier * multiplier / (4 * weight);
  } else {
    potential += kind == linear ? d : distance;
    in_range = in_range && (kind == linear ? multiplier == weight : std::abs(multiplier) <= weight);
  }
  if (!in_range) audit.bound = -HUGE_VAL;
}

inline Audit audit(const Model& model, const Solution& solution) {
  const Program& program = model.program;
  std::vector<double> point = solution.values;
  point.insert(point.end(), model.inputs.begin(), model.inputs.end());
  Audit audit{.potentials = std::vector<double>(model.weights.size()), .slopes = model.tilt};
  audit.slopes.resize(point.size());
  for (std::size_t row = 0; row < program.rows(); ++row) {
    const double multiplier = solution.multipliers[row];
    double d = program.constants[row];
    audit.bound += multiplier * d;
    for (std::size_t k = program.starts[row]; k < program.starts[row + 1]; ++k) {
      d += program.coefficients[k] * point[index(program.columns[k])];
      audit.slopes[index(program.columns[k])] += program.coefficients[k] * multiplier;
    }
    const std::size_t group = index(program.groups[row]);
    audit_row(program.kinds[group], model.weights[group], d, multiplier, audit.potentials[group], audit);
  }
  audit.energy = std::inner_product(model.weights.begin(), model.weights.end(), audit.potentials.begin(), 0.0) +
                 std::inner_product(model.tilt.begin(), model.tilt.end(), point.begin(), 0.0);
  for (std::size_t j = 0; j < program.variables; ++j) point[j] = audit.slopes[j] < 0 ? 1 : 0;
  for (const Pin pin : model.pins) point[index(pin.variable)] = pin.value;
  audit.bound += std::inner_product(point.begin(), point.end(), audit.slopes.begin(), 0.0);
  return audit;
}

/// A feasible point and multipliers with no duality gap: the optimality conditions. The bound here takes every square
/// by its multiplier, so it is first order in the error where the solver's may be second order: hence `tolerance`.
inline void expect_optimal(const Model& model, const Solution& solution, double tolerance) {
  ASSERT_EQ(solution.status, Status::optimal) << "gap " << solution.gap << ", violation " << solution.max_violation;
  const Audit found = audit(model, solution);
  const double scale = std::max(1.0, std::abs(found.energy));
  EXPECT_NEAR(solution.energy, found.energy, 1e-9 * scale);
  EXPECT_NEAR(found.energy, found.bound, tolerance * scale);
  EXPECT_LE(found.violation, 1e-6);
  EXPECT_NEAR(solution.max_violation, found.violation, 1e-10);
  EXPECT_TRUE(std::ranges::all_of(solution.values, [](double y) { return y >= 0 && y <= 1; }));
  for (const Pin pin : model.pins) ASSERT_EQ(solution.values[index(pin.variable)], pin.value);
  for (std::size_t group = 0; group < found.potentials.size(); ++group) {
    EXPECT_NEAR(solution.potentials[group], found.potentials[group], 1e-9 * (1 + std::abs(found.potentials[group])));
  }
  for (std::size_t i = 0; i < model.inputs.size(); ++i) {
    ASSERT_NEAR(solution.input_gradient[i], found.slopes[model.input(i)], 1e-9 * scale);
  }
}

/// How to draw a random program.
struct Shape {
  std::size_t variables = 12;
  std::size_t rows_per_rule = 5;
  std::vector<RowKind> kinds{RowKind::hinge,  RowKind::squared_hinge, RowKind::absolute, RowKind::square,
                             RowKind::linear, RowKind::inequality,    RowKind::equality};
  double least_weight = 0.1;
  double greatest_weight = 10;
  bool degenerate = false;  ///< Coefficients of ±1, and hard rows that are tight at a corner of the box.
};

/// Its hard rows hold at a hidden point, which the pins agree with.
inline Model random_model(std::uint64_t seed, const Shape& shape) {
  Random random(seed);
  Model model(shape.variables, 4);
  std::vector<double> hidden(shape.variables + 4);
  for (double& value : hidden) value = shape.degenerate ? 0.5 * random.below(3) : random.uniform();
  std::copy(hidden.end() - 4, hidden.end(), model.inputs.begin());
  for (std::size_t j = 0; j < shape.variables; j += 7) model.pin(j, hidden[j]);
  for (const RowKind kind : shape.kinds) {
    const double weight = std::exp(random.uniform(std::log(shape.least_weight), std::log(shape.greatest_weight)));
    model.rule(kind, kind == RowKind::linear && random.below(2) == 0 ? -weight : weight);
    for (std::size_t row = 0; row < shape.rows_per_rule / (kind == RowKind::equality ? 2 : 1); ++row) {
      std::set<std::size_t> columns{random.below(is_hard(kind) ? shape.variables : hidden.size())};
      for (std::size_t more = random.below(random.below(5) == 0 ? 9 : 3); more > 0; --more) {
        columns.insert(random.below(hidden.size()));
      }
      families::Terms terms;
      double constant = 0;
      for (const std::size_t column : columns) {
        terms.emplace_back(column, (random.below(2) == 0 ? 1 : -1) * (shape.degenerate ? 1 : random.uniform(0.2, 2)));
        constant -= terms.back().second * hidden[column];
      }
      if (!is_hard(kind)) constant += shape.degenerate ? 0.5 * random.below(3) : random.uniform(-0.5, 1);
      if (kind == RowKind::inequality && !shape.degenerate) constant -= random.uniform(0, 0.2);
      model.row(terms, constant);
    }
  }
  return model;
}

}  // namespace deephinge::solve
