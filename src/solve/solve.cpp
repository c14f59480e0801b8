#include "deephinge/solve/solve.hpp"

#include <stdexcept>

#include "component.hpp"
#include "report.hpp"

namespace deephinge::solve {
namespace {

constexpr std::uint32_t rows_for_polish = 10'000;
constexpr double polished = 1e-9;

/// The outcome of several components, with the first one's conflict.
Outcome combine(Outcome a, Outcome b) {
  return {a.certificate + Certificate{.row_slack = b.certificate.gap(), .violation = b.certificate.violation},
          std::max(a.sweeps, b.sweeps), std::move(a.conflict.empty() ? b.conflict : a.conflict)};
}

/// One solve of all components.
class Run {
 public:
  Run(State& state, const Values& values, const Options& options)
      : state_(state), layout_(*state.layout), values_(values), options_(options) {
    for (const Cost& cost : state.costs) heaviest_ = std::max(heaviest_, std::abs(cost.weight));
    // Gaps are relative to at least 1, but that would ask nothing of a model whose weights are all tiny.
    if (heaviest_ > 0) unit_ = std::min(heaviest_, 1.0);
  }

  void start_from(const WarmStart& warm) {
    if (warm.state.size() != state_.values.size() + state_.multipliers.size()) {
      throw std::invalid_argument("the warm start is from another problem");
    }
    std::copy_n(warm.state.data(), state_.values.size(), state_.values.begin());
    std::copy_n(warm.state.data() + state_.values.size(), state_.multipliers.size(), state_.multipliers.begin());
    is_warm_ = true;
  }

  void solve_into(Solution& solution) {
    // With several components, most of the gap is shared out by energy, and the rest by size.
    const bool is_shared = layout_.components.size() > 2;
    relative_gap_ = (is_shared ? 0.8 : 1) * options_.gap;
    absolute_gap_ = (is_shared ? 0.2 : 1) * options_.gap * unit_;
    solution.sweeps = 0;
    solve_all(solution);
    // Negative energies may have cancelled positive ones, which leaves less room than the components took.
    for (int pass = 0; pass < 3 && solution.status == Status::not_converged; ++pass) {
      if (solution.sweeps >= options_.max_sweeps) break;
      relative_gap_ = 0;
      absolute_gap_ = 0.5 * options_.gap * std::max(unit_, std::abs(solution.energy));
      is_warm_ = true;
      solve_all(solution);
    }
  }

 private:
  void solve_all(Solution& solution) {
    Outcome outcome = solve_loose_ends();
    if (outcome.conflict.empty()) {
      outcome = combine(std::move(outcome), solve_components());
    } else {
      std::fill(state_.values.begin(), state_.values.end(), 0.0);
      std::fill(state_.multipliers.begin(), state_.multipliers.end(), 0.0);
    }
    report_point(state_, values_, solution);
    solution.gap = std::max(outcome.certificate.gap(), 0.0) / std::max(1.0, std::abs(solution.energy));
    solution.max_violation = outcome.certificate.violation;
    solution.sweeps += outcome.sweeps;
    solution.conflict = outcome.conflict;
    const bool is_optimal =
        solution.gap <= options_.gap && solution.max_violation <= options_.violation && std::isfinite(solution.energy);
    solution.status = is_optimal ? Status::optimal : Status::not_converged;
    if (!solution.conflict.empty()) {
      solution.status = Status::infeasible;
      add_reasons(*layout_.program, layout_.fixings, solution.conflict);
    }
  }

  Outcome solve_loose_ends() {
    const Component& loose = layout_.components.front();
    fold(state_, loose, values_.tilt);
    for (std::uint32_t j = loose.variables.begin; j < loose.variables.end; ++j) {
      state_.values[j] = state_.own_costs[j].minimiser(state_.box);
    }
    Outcome outcome{{.violation = layout_.settled_violation}};
    RowId most_violated = layout_.most_violated;
    for (std::uint32_t row = loose.hard.begin; row < loose.hard.end; ++row) {
      state_.multipliers[row] = 0;
      const double violation = potential(state_.cost(row).kind, state_.constants[row]);
      if (violation <= outcome.certificate.violation) continue;
      outcome.certificate.violation = violation;
      most_violated = RowId{layout_.row_origins[row]};
    }
    if (outcome.certificate.violation > options_.violation) outcome.conflict = {most_violated};
    return outcome;
  }

  /// The small components are shared among the threads. Each large one then takes them all.
  Outcome solve_components() {
    const Range all{1, static_cast<std::uint32_t>(layout_.components.size())};
    if (all.size() == 1 || layout_.constants.size() <= chunk_size) return solve_some(all, [](auto&) { return true; });

    constexpr std::uint32_t most_batches = 1024;
    const std::uint32_t stride = 1 + all.size() / most_batches;
    std::vector<Outcome> outcomes((all.size() + stride - 1) / stride);
    const auto is_small = [](const Component& component) { return component.rounds.size() == 0; };
    run_tasks(outcomes.size(), [&](std::uint32_t batch) {
      const std::uint32_t begin = all.begin + batch * stride;
      outcomes[batch] = solve_some({begin, std::min(begin + stride, all.end)}, is_small);
    });
    const Outcome small = std::accumulate(outcomes.begin(), outcomes.end(), Outcome{}, combine);
    return combine(small, solve_some(all, std::not_fn(is_small)));
  }

  template <class Predicate>
  Outcome solve_some(Range numbers, const Predicate& is_chosen) {
    Outcome outcome;
    for (const Component& component : part(layout_.components, numbers)) {
      if (!is_chosen(component)) continue;
      const double energy_offset = fold(state_, component, values_.tilt);
      start(component);
      outcome = combine(std::move(outcome), solve_component(state_, component, request_for(component, energy_offset)));
    }
    return outcome;
  }

  void start(const Component& component) {
    const auto start_rows = [&](Range rows) {
      std::ranges::fill(part(state_.leases, rows), 0);
      if (!is_warm_) std::ranges::fill(part(state_.multipliers, rows), 0.0);
      for (std::uint32_t row = rows.begin; is_warm_ && row < rows.end; ++row) {
        state_.multipliers[row] = clip(state_.multipliers[row], state_.cost(row).low, state_.cost(row).high);
      }
    };
    for_chunks(component.soft, start_rows);
    for_chunks(component.hard, start_rows);
    if (is_warm_) return gather_forces(state_, component);
    for_indices(component.variables, [&](std::uint32_t j) {
      state_.values[j] = state_.own_costs[j].minimiser(state_.box);
      state_.forces[j] = 0;
    });
  }

  Request request_for(const Component& component, double energy_offset) const {
    const std::size_t tied = state_.values.size() - layout_.components.front().variables.size();
    const double share = component.variables.size() / static_cast<double>(tied);
    const Goal needed{share * absolute_gap_, relative_gap_, energy_offset, options_.violation};
    const double rounding = 1e-15 * heaviest_ * (component.variables.size() + component.swept_rows());
    Request request{needed, needed, rounding, options_.max_sweeps};
    if (options_.polish && component.swept_rows() < rows_for_polish) {
      request.wanted = {std::min(needed.absolute_gap, polished * unit_), std::min(needed.relative_gap, polished),
                        energy_offset, std::min(needed.violation, polished)};
    }
    const bool on_calling_thread = component.rounds.size() > 0 || layout_.components.size() == 2;
    if (options_.progress && on_calling_thread) request.progress = &options_.progress;
    return request;
  }

  State& state_;
  const Layout& layout_;
  const Values& values_;
  const Options& options_;
  double heaviest_ = 0;
  double unit_ = 1;
  double absolute_gap_ = 0;  ///< For all components together.
  double relative_gap_ = 0;
  bool is_warm_ = false;
};

}  // namespace

void solve(const Problem& problem, const Values& values, const Options& options, Solution& solution, WarmStart* warm) {
  // Only the storage is kept between solves. It is taken out meanwhile, so a nested solve on this thread gets its own.
  thread_local std::unique_ptr<State> spare;
  std::unique_ptr<State> state = spare ? std::move(spare) : std::make_unique<State>();
  load(*state, problem.layout(), values);

  Run run(*state, values, options);
  if (warm != nullptr && !warm->state.empty()) run.start_from(*warm);
  run.solve_into(solution);
  solution.multipliers.clear();
  if (options.multipliers) report_multipliers(*state, values, solution);

  if (warm != nullptr) warm->state.clear();
  if (warm != nullptr && solution.status != Status::infeasible && std::isfinite(solution.energy)) {
    warm->state.assign(state->values.begin(), state->values.end());
    warm->state.insert(warm->state.end(), state->multipliers.begin(), state->multipliers.end());
  }
  constexpr std::size_t most_rows_kept = 1U << 19U;
  if (state->multipliers.capacity() <= most_rows_kept) spare = std::move(state);
}

}  // namespace deephinge::solve
