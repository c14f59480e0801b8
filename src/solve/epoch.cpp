#include "epoch.hpp"

#include <utility>

#include "certificate.hpp"

namespace deephinge::solve {
namespace {

constexpr double most_imbalance = 1024;

double square(double value) { return value * value; }

double dual_curvature(const State& state, std::uint32_t row) {
  const Layout& layout = *state.layout;
  double curvature = state.cost(row).softness;
  for_terms(layout.terms(row), [&](std::uint32_t k) {
    curvature += layout.coefficients[k] * layout.coefficients[k] * state.responses[layout.columns[k]].compliance;
  });
  return curvature;
}

}  // namespace

template <class OnVariable, class OnRow>
double Epoch::sum_tracks(const Component& component, const OnVariable& on_variable, const OnRow& on_row) {
  const auto sum_of = [](std::span<Track> tracks, const auto& visit) {
    double sum = 0;
    for (Track& track : tracks) sum += visit(track);
    return sum;
  };
  return sum_chunks(first(variables_.size()), [&](Range some) { return sum_of(part(variables_, some), on_variable); }) +
         sum_tiles(component, [&](std::uint32_t tile) { return sum_of(rows_[tile - component.tiles.begin], on_row); });
}

void Epoch::track_working_rows(const State& state, const Component& component) {
  for_tiles(component, [&](std::uint32_t tile) {
    std::vector<Track>& tracks = rows_[tile - component.tiles.begin];
    const std::size_t known = tracks.size();
    std::size_t next = 0;
    for (const std::uint32_t row : state.working(tile)) {
      while (next < known && tracks[next].index < row) ++next;
      if (next == known || tracks[next].index != row) tracks.push_back({state.multipliers[row], 0, row});
    }
    std::ranges::inplace_merge(tracks, tracks.begin() + static_cast<std::ptrdiff_t>(known), {}, &Track::index);
  });
}

void Epoch::begin(const State& state, const Component& component) {
  points_ = 1;
  sweeps_ = 0;
  variables_.resize(component.variables.size());
  for_indices(component.variables, [&](std::uint32_t j) {
    variables_[j - component.variables.begin] = {state.values[j], 0, j};
  });
  rows_.resize(component.tiles.size());
  for (std::vector<Track>& tracks : rows_) tracks.clear();
  track_working_rows(state, component);
}

double Epoch::add(const State& state, const Component& component, std::size_t sweeps) {
  ++points_;
  sweeps_ += sweeps;
  const auto record = [weight = static_cast<double>(sweeps)](Track& track, double now) {
    const double offset = now - track.origin;
    track.sum += static_cast<float>(weight * offset);
    return square(offset);
  };
  const double displacement = sum_tracks(
      component,
      [&](Track& track) { return record(track, state.values[track.index]) * state.proximals[track.index].rho; },
      [&](Track& track) { return record(track, state.multipliers[track.index]) * dual_curvature(state, track.index); });
  track_working_rows(state, component);
  return displacement / static_cast<double>(sweeps_ * sweeps_);
}

void Epoch::rebalance(State& state, const Component& component) {
  const Layout& layout = *state.layout;
  const Range variables = component.variables;
  // Squared distances, in units of energy. The rows' is that of their forces, each by itself.
  std::vector<double> row_travels(variables.size());
  for_rounds(layout, component, [&](std::uint32_t tile) {
    for (const Track& track : rows_[tile - component.tiles.begin]) {
      const std::uint32_t row = track.index;
      const double offset = state.multipliers[row] - track.origin;
      for_terms(layout.terms(row), [&](std::uint32_t k) {
        row_travels[layout.columns[k] - variables.begin] += square(offset * layout.coefficients[k]);
      });
    }
  });
  const auto row_travel = [&](std::uint32_t j) {
    return row_travels[j - variables.begin] * state.responses[j].compliance;
  };
  const auto own_travel = [&](std::uint32_t j) {
    return 2 * square(state.values[j] - variables_[j - variables.begin].origin) * state.proximals[j].rho;
  };
  const double total = sum_chunks(variables, [&](Range some) {
    double sum = 0;
    for (std::uint32_t j = some.begin; j < some.end; ++j) sum += row_travel(j) + own_travel(j);
    return sum;
  });

  // A variable where little happened is left as it is.
  const double little = 0.01 * total / variables.size() + std::numeric_limits<double>::min();
  balances_.resize(variables.size(), 1);
  for_indices(variables, [&](std::uint32_t j) {
    const double factor = clip(std::sqrt(std::sqrt((row_travel(j) + little) / (own_travel(j) + little))), 0.5, 2);
    float& balance = balances_[j - variables.begin];
    const double before =
        std::exchange(balance, static_cast<float>(clip(balance * factor, 1 / most_imbalance, most_imbalance)));
    state.proximals[j].stiffness *= balance / before;
  });
}

void Epoch::move_to_mean(State& state, const Component& component) {
  const auto move = [&](const Track& track, double& last, double low, double high) {
    constexpr double share_of_last = 0.3;
    const double mean = track.origin + track.sum / static_cast<double>(sweeps_);
    return last = clip(mean + share_of_last * (last - mean), low, high);
  };
  sum_tracks(
      component,
      [&](const Track& track) { return move(track, state.values[track.index], state.box.low, state.box.high); },
      [&](const Track& track) {
        const Cost& cost = state.cost(track.index);
        return move(track, state.multipliers[track.index], cost.low, cost.high);
      });
  gather_forces(state, component);
}

}  // namespace deephinge::solve
