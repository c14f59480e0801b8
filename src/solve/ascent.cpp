#include "ascent.hpp"

#include <utility>

#include "certificate.hpp"
#include "sweep.hpp"

namespace deephinge::solve {

double typical_weight(const State& state, const Component& component) {
  constexpr std::uint32_t samples = 1024;
  double logarithms = 0;
  double count = 0;
  std::uint32_t group = std::numeric_limits<std::uint32_t>::max();
  double logarithm = 0;
  const Range rows = component.soft;
  for (std::uint32_t row = rows.begin; row < rows.end; row += 1 + rows.size() / samples) {
    const double weight = std::abs(state.cost(row).weight);
    if (weight == 0) continue;
    if (std::exchange(group, state.layout->rows[row].group) != state.layout->rows[row].group) {
      logarithm = std::log(weight);
    }
    logarithms += logarithm;
    ++count;
  }
  if (count > 0) return std::exp(logarithms / count);

  double sum = 0;
  for (std::uint32_t j = component.variables.begin; j < component.variables.end; ++j) {
    const OwnCost own = state.own_costs[j];
    const double size = own.curvature > 0 ? 0.5 * own.curvature : std::abs(own.slope);
    sum += size;
    count += size > 0 ? 1 : 0;
  }
  return count > 0 ? sum / count : 1;
}

Ascent::Ascent(State& state, const Component& component, double typical_weight)
    : state_(state), component_(component), scale_(0.25) {
  measure_stiffness(typical_weight);
  set_proximal_terms();
}

/// A row that is far heavier than most acts as a hard one: the dual takes care of it, and it must not slow the centre.
void Ascent::measure_stiffness(double typical_weight) {
  const Layout& layout = *state_.layout;
  const double base = 2 * typical_weight;
  for_indices(component_.variables, [&](std::uint32_t j) { state_.proximals[j].stiffness = base; });
  if (component_.soft.size() == 0) return;
  const double cap = 4 * typical_weight;
  sum_rounds(layout, component_, [&](std::uint32_t tile) {
    for (std::uint32_t row = layout.tiles[tile].begin; row < std::min(layout.tiles[tile].end, component_.soft.end);
         ++row) {
      const double weight = std::min(std::abs(state_.cost(row).weight), cap);
      for_terms(layout.terms(row), [&](std::uint32_t k) {
        state_.proximals[layout.columns[k]].stiffness += weight * layout.coefficients[k] * layout.coefficients[k];
      });
    }
    return 0.0;
  });
}

void Ascent::set_proximal_terms() {
  has_proximal_ = 0 < sum_chunks(component_.variables, [&](Range variables) {
                    double total = 0;
                    for (std::uint32_t j = variables.begin; j < variables.end; ++j) {
                      const OwnCost own = state_.own_costs[j];
                      Proximal& proximal = state_.proximals[j];
                      proximal.centre = state_.values[j];
                      proximal.rho = std::max(scale_ * proximal.stiffness, own.curvature) - own.curvature;
                      const double compliance = 1 / (own.curvature + proximal.rho);
                      state_.responses[j] = {
                          compliance * (proximal.rho * proximal.centre - own.slope - state_.forces[j]), compliance};
                      total += proximal.rho;
                    }
                    return total;
                  });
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

double Ascent::iterate() {
  const double primal = has_proximal_ && sweeps_ > 0 ? move_centre() : 0;
  const double dual = sum_rounds(*state_.layout, component_,
                                 [&](std::uint32_t tile) { return sweep_tile(state_, tile, sweeps_ == 0); });
  ++sweeps_;
  // Before the first epoch things change quickly, and only the last sweeps count.
  const double memory = epoch_.points() > 0 ? 1 : 0.5;
  dual_movement_ = memory * dual_movement_ + dual;
  primal_movement_ = memory * primal_movement_ + primal;
  return movement_ = dual + primal;
}

void Ascent::publish() {
  for_indices(component_.variables, [&, box = state_.box](std::uint32_t j) {
    const Response response = state_.responses[j];
    const Proximal proximal = state_.proximals[j];
    const OwnCost own = state_.own_costs[j];
    state_.values[j] = box(response.unclipped);
    state_.forces[j] = proximal.rho * proximal.centre - own.slope - response.unclipped * (own.curvature + proximal.rho);
  });
}

bool Ascent::is_epoch_over(double movement_at_mean) const {
  if (std::max(dual_movement_, primal_movement_) > 100 * std::min(dual_movement_, primal_movement_)) return true;
  if (epoch_.points() < 4) return false;
  return movement_at_mean < 0.25 * movement_ || epoch_.sweeps() > 0.25 * sweeps_;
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

void Ascent::adapt() {
  const std::size_t stretch = sweeps_ - std::exchange(adapted_at_, sweeps_);
  if (epoch_.points() > 0) {
    const double movement_at_mean = epoch_.add(state_, component_, stretch);
    if (!is_epoch_over(movement_at_mean)) return;
    adapt_stride(movement_at_mean);
    if (movement_at_mean < 0.5 * movement_) {
      epoch_.move_to_mean(state_, component_);
      certify(state_, component_);  // For its choice of working rows.
      set_proximal_terms();
    }
  }
  if (sweeps_ >= 64) epoch_.begin(state_, component_);
  adapt_scale();
}

void Ascent::adapt_scale() {
  // A larger ρ speeds the multipliers and slows the centre.
  const double ratio = (dual_movement_ + 1e-300) / (primal_movement_ + 1e-300);
  dual_movement_ = primal_movement_ = 0;
  const double band = 2;
  if (ratio > 1 / band && ratio < band) return;
  const double most = 3;
  scale_ = clip(scale_ * clip(std::pow(ratio, 0.25), 1 / most, most), 1e-6, 1e6);
  set_proximal_terms();
}

}  // namespace deephinge::solve
