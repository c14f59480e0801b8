#include "interior.hpp"

#include "certificate.hpp"

namespace deephinge::solve {

InteriorPoint::InteriorPoint(State& state, const Component& component, SaddleSystem& system, double typical_weight)
    : state_(state), component_(component), system_(system), unit_(typical_weight) {
  for (std::uint32_t j = component.variables.begin; j < component.variables.end; ++j) {
    add_coordinate(0, 1, state.own_costs[j].curvature / unit_, 0.5);
  }
  for (std::uint32_t number = 0; number < component.swept_rows(); ++number) {
    const Cost& cost = state.cost(packed_row(component, number));
    const double low = cost.low / unit_;
    const double high = cost.high / unit_;
    add_coordinate(low, high, cost.softness * unit_, low == -high ? 0 : low + std::min(0.5 * (high - low), 1.0));
  }
  field_.resize(point_.size());
  publish();
  // Starts well centred, with pressure enough to balance the field.
  double product = 1;
  for (const Bound& bound : bounds_) {
    product = std::max(product, bound.side * field_[bound.coordinate] * bound.distance);
  }
  for (Bound& bound : bounds_) bound.pressure = product / bound.distance;
}

void InteriorPoint::add_coordinate(double low, double high, double curvature, double start) {
  constexpr double rigid = 1e100;
  const auto coordinate = static_cast<std::uint32_t>(point_.size());
  point_.push_back(start);
  curvatures_.push_back(low == high ? rigid : curvature);
  if (low == high) return;
  if (low > -infinity) bounds_.push_back({coordinate, 1, start - low, 0});
  if (high < infinity) bounds_.push_back({coordinate, -1, high - start, 0});
}

void InteriorPoint::publish() {
  const Range variables = component_.variables;
  for (std::uint32_t i = 0; i < variables.size(); ++i) state_.values[variables.begin + i] = state_.box(point_[i]);
  for (std::size_t i = variables.size(); i < point_.size(); ++i) {
    const std::uint32_t row = packed_row(component_, i - variables.size());
    const Cost& cost = state_.cost(row);
    state_.multipliers[row] = clip(unit_ * point_[i], cost.low, cost.high);
    field_[i] = cost.softness * state_.multipliers[row] - state_.distance(row);
  }
  gather_forces(state_, component_);
  for (std::uint32_t j = variables.begin; j < variables.end; ++j) {
    const OwnCost own = state_.own_costs[j];
    field_[j - variables.begin] = (own.curvature * state_.values[j] + own.slope + state_.forces[j]) / unit_;
  }
}

bool InteriorPoint::factor() {
  damping_ = std::max(damping_ / 4, 1e-13);
  while (damping_ < 1) {
    std::vector<double> diagonal = curvatures_;
    for (double& entry : diagonal) entry += damping_;
    for (const Bound& bound : bounds_) diagonal[bound.coordinate] += bound.pressure / bound.distance;
    if (system_.factor(diagonal)) return true;
    damping_ *= 64;
  }
  return false;
}

/// Newton's step towards distance · pressure = target, corrected by the product of the bounds' present steps.
void InteriorPoint::find_direction(double target) {
  direction_.resize(point_.size());
  std::transform(field_.begin(), field_.end(), direction_.begin(), std::negate<>());
  const auto wanted = [&](const Bound& bound) {
    return (target - bound.distance_step * bound.pressure_step) / bound.distance;
  };
  for (const Bound& bound : bounds_) direction_[bound.coordinate] += bound.side * wanted(bound);
  system_.solve(direction_);
  for (Bound& bound : bounds_) {
    const double step = bound.side * direction_[bound.coordinate];
    bound.pressure_step = wanted(bound) - bound.pressure * (1 + step / bound.distance);
    bound.distance_step = step;
  }
}

double InteriorPoint::longest_step() const {
  double shrinkage = 1;
  for (const Bound& bound : bounds_) {
    shrinkage = std::max({shrinkage, -bound.distance_step / bound.distance, -bound.pressure_step / bound.pressure});
  }
  return 1 / shrinkage;
}

double InteriorPoint::mean_product(double length) const {
  double sum = 0;
  for (const Bound& bound : bounds_) {
    sum += (bound.distance + length * bound.distance_step) * (bound.pressure + length * bound.pressure_step);
  }
  return sum / static_cast<double>(bounds_.size());
}

bool InteriorPoint::step() {
  const double product = mean_product(0);
  if (!(product > 1e-40) || !factor()) return false;
  find_direction(0);
  find_direction(product * std::pow(std::min(mean_product(longest_step()) / product, 1.0), 3));
  const double length = 0.99 * longest_step();
  for (std::size_t i = 0; i < point_.size(); ++i) point_[i] += length * direction_[i];
  for (Bound& bound : bounds_) {
    bound.distance += length * bound.distance_step;
    bound.pressure += length * bound.pressure_step;
    bound.distance_step = bound.pressure_step = 0;
  }
  publish();
  return true;
}

}  // namespace deephinge::solve
