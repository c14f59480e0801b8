#include "ascent.hpp"

#include <utility>

#include "sweep.hpp"

namespace deephinge::solve {
namespace {

constexpr std::size_t sweeps_before_epochs = 64;
constexpr std::size_t least_points_for_mean = 4;  ///< With fewer, ρ swings on squared rows.
constexpr double longest_epoch = 0.15;            ///< As a part of all sweeps so far.
constexpr double lopsided = 100;                  ///< A ratio of dual and primal movement at which ρ changes at once.

/// The geometric mean, over a sample of the rows; 0 if none has a weight.
double mean_weight(const State& state, Range rows) {
  constexpr std::uint32_t samples = 1024;
  double sum = 0;
  double count = 0;
  double last_weight = 1;
  double logarithm = 0;
  for (std::uint32_t row = rows.begin; row < rows.end; row += 1 + rows.size() / samples) {
    const double weight = std::abs(state.cost(row).weight);
    if (weight == 0) continue;
    if (std::exchange(last_weight, weight) != weight) logarithm = std::log(weight);
    sum += logarithm;
    ++count;
  }
  return count > 0 ? std::exp(sum / count) : 0;
}

}  // namespace

double typical_weight(const State& state, const Component& component) {
  if (const double weight = mean_weight(state, component.soft); weight > 0) return weight;
  double sum = 0;
  double count = 0;
  for (const OwnCost own : part(state.own_costs, component.variables)) {
    const double weight = own.curvature > 0 ? 0.5 * own.curvature : std::abs(own.slope);
    sum += weight;
    count += weight > 0 ? 1 : 0;
  }
  return count > 0 ? sum / count : 1;
}

Ascent::Ascent(State& state, const Component& component, double typical_weight) : state_(state), component_(component) {
  measure_stiffness(typical_weight);
  set_proximal_terms();
}

/// A row that is far heavier than most acts as a hard one: the dual takes care of it, and it must not slow the centre.
void Ascent::measure_stiffness(double typical_weight) {
  const Layout& layout = *state_.layout;
  for_indices(component_.variables, [&](std::uint32_t j) { state_.proximals[j].stiffness = 2 * typical_weight; });
  for_rounds(layout, component_, [&](std::uint32_t tile) {
    const Range rows = layout.tiles[tile];
    for (std::uint32_t row = rows.begin; row < std::min(rows.end, component_.soft.end); ++row) {
      const double weight = std::min(std::abs(state_.cost(row).weight), 4 * typical_weight);
      for_terms(layout.terms(row), [&](std::uint32_t k) {
        state_.proximals[layout.columns[k]].stiffness += weight * layout.coefficients[k] * layout.coefficients[k];
      });
    }
  });
}

void Ascent::set_proximal_terms() {
  const double total = sum_chunks(component_.variables, [&](Range variables) {
    double sum = 0;
    for (std::uint32_t j = variables.begin; j < variables.end; ++j) {
      const OwnCost own = state_.own_costs[j];
      Proximal& proximal = state_.proximals[j];
      proximal.centre = state_.values[j];
      proximal.rho = std::max(scale_ * proximal.stiffness, own.curvature) - own.curvature;
      const double compliance = 1 / (own.curvature + proximal.rho);
      state_.responses[j] = {compliance * (proximal.rho * proximal.centre - own.slope - state_.forces[j]), compliance};
      sum += proximal.rho;
    }
    return sum;
  });
  has_proximal_ = total > 0;
}

double Ascent::move_centre() {
  return sum_chunks(component_.variables, [&](Range variables) {
    const Box box = state_.box;
    const double stride = stride_;
    double movement = 0;
    for (std::uint32_t j = variables.begin; j < variables.end; ++j) {
      Proximal& proximal = state_.proximals[j];
      Response& response = state_.responses[j];
      const double offset = box(response.unclipped) - proximal.centre;
      const double pull = stride * proximal.rho * offset;
      movement += pull * offset;
      response.unclipped += pull * response.compliance;
      proximal.centre += stride * offset;
    }
    return movement;
  });
}

double Ascent::sweep_tile(std::uint32_t tile) {
  if (sweeps_ == 0) return sweep_whole_tile(state_, tile);
  if (pairs_.empty()) return sweep_rows(state_, state_.working(tile));
  PairedRows& pairs = pairs_[tile - component_.tiles.begin];
  if (!pairs_are_taken_) pairs.take(state_, tile);
  return pairs.sweep(state_);
}

double Ascent::iterate() {
  const double primal = has_proximal_ && sweeps_ > 0 ? move_centre() : 0;
  const double dual = sum_rounds(*state_.layout, component_, [&](std::uint32_t tile) { return sweep_tile(tile); });
  pairs_are_taken_ = !pairs_.empty();
  ++sweeps_;
  // Before the first epoch things change quickly, and only the last sweeps count.
  const double memory = is_in_epoch_ ? 1 : 0.5;
  dual_movement_ = memory * dual_movement_ + dual;
  primal_movement_ = memory * primal_movement_ + primal;
  return movement_ = dual + primal;
}

void Ascent::publish() {
  if (std::exchange(pairs_are_taken_, false)) {
    for_tiles(component_, [&](std::uint32_t tile) { pairs_[tile - component_.tiles.begin].give_back(state_); });
  }
  for_indices(component_.variables, [&, box = state_.box](std::uint32_t j) {
    const Response response = state_.responses[j];
    const Proximal proximal = state_.proximals[j];
    const OwnCost own = state_.own_costs[j];
    state_.values[j] = box(response.unclipped);
    state_.forces[j] = proximal.rho * proximal.centre - own.slope - response.unclipped * (own.curvature + proximal.rho);
  });
}

bool Ascent::is_epoch_over(double movement_at_mean) const {
  if (std::max(dual_movement_, primal_movement_) > lopsided * std::min(dual_movement_, primal_movement_)) return true;
  if (epoch_.points() < least_points_for_mean) return false;
  return movement_at_mean < 0.25 * movement_ || epoch_.sweeps() > longest_epoch * sweeps_;
}

/// One sweep for each full move of the centre can be unstable, as on a grid swept in order; a short enough move is not.
/// The sign of that is an orbit that restarting does not shrink.
void Ascent::adapt_stride(double movement_at_mean) {
  const double average = (dual_movement_ + primal_movement_) / static_cast<double>(epoch_.sweeps());
  const bool orbits = movement_at_mean < 0.1 * average;
  if (orbits && average > 0.7 * orbit_movement_) {
    stride_ = std::max(0.6 * stride_, 0.01);
    orbit_movement_ = infinity;
  } else {
    stride_ = std::min(1.02 * stride_, 1.0);
    orbit_movement_ = orbits ? average : infinity;
  }
}

bool Ascent::restarts() {
  const std::size_t stretch = sweeps_ - std::exchange(recorded_at_, sweeps_);
  if (!is_in_epoch_) return false;
  const double movement_at_mean = epoch_.add(state_, component_, stretch);
  is_in_epoch_ = !is_epoch_over(movement_at_mean);
  if (is_in_epoch_) return false;
  adapt_stride(movement_at_mean);
  const bool mean_is_better = movement_at_mean < movement_;
  epoch_.rebalance(state_, component_);
  if (mean_is_better) epoch_.move_to_mean(state_, component_);
  set_proximal_terms();
  return mean_is_better;
}

/// A larger ρ speeds the multipliers and slows the centre, so it follows the ratio of their movements. It also leaves
/// the forces further out of balance, so it is kept smaller while they are what lags.
void Ascent::adapt(double row_lag) {
  if (is_in_epoch_) return;
  is_in_epoch_ = sweeps_ >= sweeps_before_epochs;
  if (is_in_epoch_) {
    epoch_.begin(state_, component_);
    pairs_.resize(component_.tiles.size());
  }

  constexpr double tiny = std::numeric_limits<double>::min();
  const double lean = clip(std::sqrt(row_lag), 0.1, 1);
  const double ratio = lean * (std::exchange(dual_movement_, 0) + tiny) / (std::exchange(primal_movement_, 0) + tiny);
  if (ratio > 0.5 && ratio < 2) return;
  scale_ = clip(scale_ * clip(std::sqrt(std::sqrt(ratio)), 1.0 / 3, 3), 1e-6, 1e6);
  set_proximal_terms();
}

}  // namespace deephinge::solve
