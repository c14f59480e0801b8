// The numbers of one solve, by packed variable and row. Components use disjoint parts of them.
#pragma once

#include <cstdint>
#include <vector>

#include "cost.hpp"
#include "layout.hpp"

namespace deephinge::solve {

/// Clips to [0, 1]. With the bounds as data that takes two instructions; given constants, GCC branches, and
/// mispredicts.
struct Box {
  double low = 0;
  double high = 1;

  double operator()(double value) const { return clip(value, low, high); }
};

/// A variable's own cost, curvature·y²/2 + slope·y: its folded rows and its tilt.
struct OwnCost {
  double curvature;
  double slope;

  double at(double y) const { return (0.5 * curvature * y + slope) * y; }
  /// Where it is least in [0, 1].
  double minimiser(Box box) const { return curvature > 0 ? box(-slope / curvature) : static_cast<int>(slope < 0); }
};

/// All that a sweep needs of a variable.
struct Response {
  double unclipped;   ///< u, with y = clip(u, 0, 1): where the own cost, the proximal term and the rows' force balance.
  double compliance;  ///< How far a unit of force moves u: 1 / (curvature + ρ).
};

/// The proximal term ρ/2 (y − centre)².
struct Proximal {
  double centre;
  double rho;
  double stiffness;  ///< How strongly the variable's rows hold it; ρ is in proportion.
};

struct State {
  const Layout* layout = nullptr;
  Box box;
  std::vector<Cost> costs;            ///< For each group.
  const double* constants = nullptr;  ///< For each row, with the inputs put in.
  Buffer<double> shifted_constants;   ///< What `constants` points to, if there are inputs.
  Buffer<OwnCost> own_costs;

  // The point that a certificate is about.
  Buffer<double> values;
  Buffer<double> multipliers;
  Buffer<double> forces;  ///< Σ multiplier · a over a variable's soft and hard rows.

  // For coordinate ascent.
  Buffer<Response> responses;
  Buffer<Proximal> proximals;
  Buffer<std::uint32_t> working_rows;   ///< The rows that a tile sweeps, at the start of its range.
  Buffer<std::uint32_t> working_sizes;  ///< For each tile.
  Buffer<std::uint8_t> leases;          ///< For how many more certificates a row stays a working row while it is idle.

  const Cost& cost(std::uint32_t row) const { return costs[layout->rows[row].group]; }

  std::span<const std::uint32_t> working(std::uint32_t tile) const {
    return {working_rows.data() + layout->tiles[tile].begin, working_sizes[tile]};
  }

  /// d at `values`.
  double distance(std::uint32_t row) const {
    double d = constants[row];
    for_terms(layout->terms(row), [&](std::uint32_t k) { d += layout->coefficients[k] * values[layout->columns[k]]; });
    return d;
  }
};

template <class Numbers>
auto part(Numbers& numbers, Range range) {
  return std::span(numbers).subspan(range.begin, range.size());
}

/// Sizes the state, and sets its costs and constants.
void load(State& state, const Layout& layout, const Values& values);

/// Sets a component's own costs, and returns the constant part of their energy.
double fold(State& state, const Component& component, std::span<const double> tilt);

/// The sum of what `body` returns for each tile. The tiles of a large component run at once.
template <class Body>
auto sum_tiles(const Component& component, const Body& body) {
  if (component.rounds.size() > 0) return sum_tasks(component.tiles, body);
  decltype(body(0)) sum{};
  for (std::uint32_t tile = component.tiles.begin; tile < component.tiles.end; ++tile) sum = sum + body(tile);
  return sum;
}

/// Lets a body that returns nothing be summed.
template <class Body>
auto giving_zero(const Body& body) {
  return [&body](std::uint32_t tile) {
    body(tile);
    return 0.0;
  };
}

template <class Body>
void for_tiles(const Component& component, const Body& body) {
  sum_tiles(component, giving_zero(body));
}

/// As `sum_tiles`, for a body that writes to its rows' variables, so that only the tiles of one round run at once.
template <class Body>
double sum_rounds(const Layout& layout, const Component& component, const Body& body) {
  if (component.rounds.size() == 0) return sum_tiles(component, body);
  double sum = 0;
  for (std::uint32_t round = component.rounds.begin; round < component.rounds.end; ++round) {
    sum += sum_tasks(layout.rounds[round], body);
  }
  return sum;
}

template <class Body>
void for_rounds(const Layout& layout, const Component& component, const Body& body) {
  sum_rounds(layout, component, giving_zero(body));
}

}  // namespace deephinge::solve
