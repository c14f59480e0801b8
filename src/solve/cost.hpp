// What each kind of row costs, in the primal and in the dual.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "deephinge/solve/program.hpp"
#include "lanes.hpp"

namespace deephinge::solve {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr bool is_squared(RowKind kind) { return kind == RowKind::squared_hinge || kind == RowKind::square; }

constexpr bool is_one_sided(RowKind kind) {
  return kind == RowKind::hinge || kind == RowKind::squared_hinge || kind == RowKind::inequality;
}

/// The unweighted cost of a weighted row, or the violation of a hard one.
inline double potential(RowKind kind, double d) {
  if (kind == RowKind::linear) return d;
  const double distance = is_one_sided(kind) ? 0.5 * (d + std::abs(d)) : std::abs(d);
  return is_squared(kind) ? distance * distance : distance;
}

/// Every row costs the greatest λ·d − softness·λ²/2 over the multipliers λ in [low, high].
struct Cost {
  double low = 0;
  double high = 0;
  double softness = 0;
  double weight = 0;  ///< 0 for a hard row.
  RowKind kind = RowKind::hinge;

  /// The multiplier of a weighted row at d.
  double slope(double d) const {
    if (softness > 0) return clip(2 * weight * d, low, high);
    return d == 0 ? clip(0, low, high) : (d > 0 ? high : low);
  }
};

inline Cost cost_of(RowKind kind, double weight) {
  if (kind == RowKind::linear) return {weight, weight, 0, weight, kind};
  if (is_hard(kind)) return {is_one_sided(kind) ? 0 : -infinity, infinity, 0, 0, kind};
  if (weight < 1e-150) return {.kind = kind};  // As good as 0, and its softness would overflow.
  const double high = is_squared(kind) ? infinity : weight;
  return {is_one_sided(kind) ? 0 : -high, high, is_squared(kind) ? 0.5 / weight : 0, weight, kind};
}

}  // namespace deephinge::solve
