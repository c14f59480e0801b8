#include "component.hpp"

#include <array>
#include <memory>

#include "ascent.hpp"
#include "interior.hpp"

namespace deephinge::solve {
namespace {

constexpr std::size_t sweeps_before_conflict = 32;
constexpr std::size_t sweeps_for_polish = 2000;
constexpr int interior_steps = 100;

/// A copy of a component's point.
class Snapshot {
 public:
  void take(State& state, const Component& component) {
    numbers_.clear();
    for (const auto some : parts(state, component)) numbers_.insert(numbers_.end(), some.begin(), some.end());
  }

  bool empty() const { return numbers_.empty(); }

  void restore(State& state, const Component& component) const {
    const double* next = numbers_.data();
    for (const auto some : parts(state, component)) {
      std::copy_n(next, some.size(), some.begin());
      next += some.size();
    }
  }

 private:
  static std::array<std::span<double>, 4> parts(State& state, const Component& component) {
    return {part(state.values, component.variables), part(state.forces, component.variables),
            part(state.multipliers, component.soft), part(state.multipliers, component.hard)};
  }

  std::vector<double> numbers_;
};

class ComponentSolver {
 public:
  ComponentSolver(State& state, const Component& component, const Request& request)
      : state_(state),
        component_(component),
        request_(request),
        typical_weight_(typical_weight(state, component)),
        ascent_(state, component, typical_weight_) {}

  Outcome run() {
    // The movement at which a certificate is worth trying; later, what the last one suggests.
    const Goal& goal = request_.wanted;
    double small = component_.hard.size() > 0 ? typical_weight_ * goal.violation * goal.violation : goal.absolute_gap;
    while (true) {
      const double movement = sweep_until(small);
      ascent_.publish();
      const double excess = judge();
      if (is_over(excess) || ascent_.sweeps() >= request_.max_sweeps || finds_conflict_in_drift()) break;
      keep_if_good_enough();
      if (ascent_.sweeps() >= sweeps_for_polish && !fallback_.empty()) break;
      if (is_time_for_interior() && finishes_by_interior()) break;
      if (ascent_.restarts() && is_over(judge())) break;
      ascent_.adapt(goal.row_lag(outcome_.certificate));
      small = movement / (excess * excess);
    }
    if (!fallback_.empty() && !is_good_enough()) return_to(fallback_);
    outcome_.sweeps += ascent_.sweeps();
    return std::move(outcome_);
  }

 private:
  double sweep_until(double small) {
    const std::size_t done = ascent_.sweeps();
    const std::size_t stretch = std::clamp<std::size_t>(done / 8, 6, component_.rounds.size() > 0 ? 32 : 16);
    const std::size_t end = std::min(done + stretch, request_.max_sweeps);
    double movement = ascent_.iterate();
    while (ascent_.sweeps() < end && (movement > small || ascent_.sweeps() < 2)) movement = ascent_.iterate();
    const auto working = part(state_.working_sizes, component_.tiles);
    const double visits = std::accumulate(working.begin(), working.end(), 1.0 * component_.variables.size());
    rows_visited_ += static_cast<double>(ascent_.sweeps() - done) * visits + component_.swept_rows();
    return movement;
  }

  double judge() {
    const Certificate& certificate = outcome_.certificate = certify(state_, component_);
    if (request_.progress != nullptr) {
      const double energy = std::abs(certificate.energy + request_.needed.energy_offset);
      (*request_.progress)(
          {ascent_.sweeps() + outcome_.sweeps, certificate.gap() / std::max(1.0, energy), certificate.violation});
    }
    return request_.wanted.excess(certificate);
  }

  static bool is_over(double excess) { return excess <= 1 || !std::isfinite(excess); }

  bool is_good_enough() const {
    Goal goal = request_.needed;
    goal.absolute_gap = std::max(goal.absolute_gap, request_.rounding);
    return goal.excess(outcome_.certificate) <= 1;
  }

  /// Polishing can lose a good point, as when hard rows conflict by less than the tolerance.
  void keep_if_good_enough() {
    if (is_good_enough() && ascent_.sweeps() >= sweeps_before_conflict) fallback_.take(state_, component_);
  }

  void return_to(const Snapshot& point) {
    point.restore(state_, component_);
    judge();
  }

  /// If the hard rows conflict, their multipliers run away along a direction that proves it.
  bool finds_conflict() {
    // A conflict within the tolerance counts only once it has long kept the gap from closing.
    const double tolerance = request_.needed.violation;
    const bool is_late = ascent_.sweeps() >= sweeps_for_polish;
    if (!fallback_.empty() || outcome_.certificate.violation <= (is_late ? 0 : tolerance)) return false;
    const auto present = part(state_.multipliers, component_.hard);
    earlier_multipliers_.resize(present.size());
    std::vector<double> direction(present.size());
    std::transform(present.begin(), present.end(), earlier_multipliers_.begin(), direction.begin(), std::minus<>());
    std::copy(present.begin(), present.end(), earlier_multipliers_.begin());
    const double margin = is_late ? 1e-10 : 0.5 * std::min(tolerance, 1e-6);
    outcome_.conflict = find_conflict(state_, component_, std::move(direction), margin);
    return !outcome_.conflict.empty();
  }

  bool finds_conflict_in_drift() {
    if (ascent_.sweeps() < next_conflict_search_) return false;
    next_conflict_search_ = ascent_.sweeps() * 3 / 2;
    return finds_conflict();
  }

  /// Merely ordering the matrix costs hundreds of sweeps, or thousands if it is large and dense; so that waits too.
  bool is_time_for_interior() {
    const auto sweeps = static_cast<double>(ascent_.sweeps());
    const double density =
        component_.rounds.size() > 0 ? 1.0 * component_.swept_rows() / component_.variables.size() : 0;
    if (tried_interior_ || sweeps < clip(100 * density * density, 200, 5000)) return false;
    if (!system_) system_ = std::make_unique<SaddleSystem>(*state_.layout, component_);
    constexpr double factorisations = 20;
    constexpr double multiplications_per_row = 20;
    // Sweeps are cheap while few rows are working. That counts only at first, so that polishing still gets its chance.
    const double rows = ascent_.sweeps() < sweeps_for_polish / 2 ? rows_visited_ : sweeps * component_.swept_rows();
    return factorisations * system_->work() < 2 * multiplications_per_row * rows;
  }

  /// If it gets nowhere, ascent goes on from where it was.
  bool finishes_by_interior() {
    tried_interior_ = true;
    Snapshot ascent_point;
    ascent_point.take(state_, component_);
    double least_excess = infinity;
    InteriorPoint interior(state_, component_, *system_, typical_weight_);
    for (int step = 0; step < interior_steps && interior.step(); ++step) {
      ++outcome_.sweeps;
      const double excess = judge();
      if (excess <= 1 || finds_conflict()) return true;
      if (!std::isfinite(excess)) break;
      if (excess >= least_excess || !is_good_enough()) continue;
      least_excess = excess;
      fallback_.take(state_, component_);
    }
    const bool has_result = least_excess < infinity;
    return_to(has_result ? fallback_ : ascent_point);
    return has_result;
  }

  State& state_;
  const Component& component_;
  const Request& request_;
  double typical_weight_;
  Ascent ascent_;
  Outcome outcome_;
  Snapshot fallback_;
  std::vector<double> earlier_multipliers_;
  std::size_t next_conflict_search_ = sweeps_before_conflict;
  std::unique_ptr<SaddleSystem> system_;
  double rows_visited_ = 0;  ///< By sweeps and certificates; a variable counts as a row.
  bool tried_interior_ = false;
};

}  // namespace

Outcome solve_component(State& state, const Component& component, const Request& request) {
  return ComponentSolver(state, component, request).run();
}

}  // namespace deephinge::solve
