#include "pairs.hpp"

#include <iterator>
#include <utility>

#include "step.hpp"
#include "sweep.hpp"

namespace deephinge::solve {
namespace {

/// Longer rows fill the processor by themselves, and comparing them would take long.
constexpr std::uint32_t longest_paired = 32;

/// How many terms ahead a variable is asked for. Another thread may have had it last.
constexpr std::size_t lookahead = 16;

bool share_a_variable(const Layout& layout, std::uint32_t one, std::uint32_t other) {
  bool found = false;
  for_terms(layout.terms(one), [&](std::uint32_t k) {
    for_terms(layout.terms(other), [&](std::uint32_t l) { found |= layout.columns[k] == layout.columns[l]; });
  });
  return found;
}

}  // namespace

class PairedRows::Sweep {
 public:
  Sweep(State& state, PairedRows& rows) : state_(state), head_(rows.heads_.data()), terms_(rows.terms_.data()) {}

  Pair step_run(Run run) {
    if (run.length == 1) return step_each<1>(run);
    if (run.length == 2) return step_each<2>(run);
    if (run.length == 3) return step_each<3>(run);
    return step_each<0>(run);
  }

 private:
  struct TwoRows {
    Pair constant;
    std::size_t size;
    const Term* terms;
    Indices groups;

    std::uint32_t group(std::size_t lane) const { return groups[lane]; }
    std::uint32_t column(std::size_t i, std::size_t lane) const { return terms[i].columns[lane]; }
    Pair coefficient(std::size_t i) const { return Pair{terms[i].coefficients[0], terms[i].coefficients[1]}; }
  };

  /// A `Length` of 0 stands for any long one.
  template <std::size_t Length>
  Pair step_each(Run run) {
    const Stepper<TwoRows> stepper(state_);
    const Response* responses = state_.responses.data();
    const std::size_t length = Length > 0 ? Length : run.length;
    const Term* terms = std::exchange(terms_, terms_ + length * run.pairs);
    Pair gain{};
    for (Head& head : std::span(std::exchange(head_, head_ + run.pairs), run.pairs)) {
      const TwoRows rows{head.constant, length, terms, head.groups};
      if constexpr (Length > 0) {
        for (const Term& later : std::span(terms + lookahead, Length)) {
          for (const std::uint32_t column : later.columns) __builtin_prefetch(responses + column, 1);
        }
        gain += stepper.step_short<Length>(rows, head.multiplier);
      } else {
        gain += step_long(stepper, rows, head);
      }
      terms += length;
    }
    return gain;
  }

  /// One step of Newton's method is exact unless a variable meets or leaves a bound; then that row goes on alone.
  [[gnu::always_inline]] Pair step_long(const Stepper<TwoRows>& stepper, const TwoRows& rows, Head& head) const {
    const Pair old = head.multiplier;
    const auto [start, curvature] = stepper.look<false>(rows, old);
    const Pair next = head.multiplier = stepper.allowed(rows, old + (curvature > 0 ? start / curvature : Pair{}));
    const auto unfinished = is_unfinished(start, stepper.look<true>(rows, next, next - old).residual);
    for (std::size_t lane = 0; lane < 2; ++lane) {
      if (unfinished[lane] == 0) continue;
      state_.multipliers[head.rows[lane]] = next[lane];
      sweep_rows(state_, {&head.rows[lane], 1});
      head.multiplier[lane] = state_.multipliers[head.rows[lane]];
    }
    return (head.multiplier - old) * start;
  }

  State& state_;
  Head* head_;
  const Term* terms_;
};

/// Neighbours often have a variable in common, so each row's partner is half of the run away.
void PairedRows::add_run(const State& state, std::span<const std::uint32_t> rows) {
  const Layout& layout = *state.layout;
  Run& run = runs_.emplace_back(Run{layout.terms(rows.front()).size(), 0});
  const std::size_t half = run.length <= longest_paired ? rows.size() / 2 : 0;
  for (std::size_t i = 0; i < half; ++i) {
    const std::uint32_t one = rows[i];
    const std::uint32_t other = rows[half + i];
    if (share_a_variable(layout, one, other)) {
      singles_.insert(singles_.end(), {one, other});
      continue;
    }
    ++run.pairs;
    heads_.push_back({Pair{state.multipliers[one], state.multipliers[other]},
                      Pair{state.constants[one], state.constants[other]},
                      {layout.rows[one].group, layout.rows[other].group},
                      {one, other}});
    for (std::uint32_t k = layout.rows[one].start, l = layout.rows[other].start; k < layout.terms(one).end; ++k, ++l) {
      terms_.push_back({{layout.coefficients[k], layout.coefficients[l]}, {layout.columns[k], layout.columns[l]}});
    }
  }
  std::ranges::copy(rows.subspan(2 * half), std::back_inserter(singles_));
}

void PairedRows::take(const State& state, std::uint32_t tile) {
  const auto length = [&](std::uint32_t row) { return state.layout->terms(row).size(); };
  std::vector<std::uint32_t> rows(state.working(tile).begin(), state.working(tile).end());
  if (!std::ranges::is_sorted(rows, {}, length)) std::ranges::stable_sort(rows, {}, length);
  runs_.clear();
  heads_.clear();
  terms_.clear();
  singles_.clear();
  for (auto begin = rows.begin(); begin != rows.end();) {
    const auto end = std::ranges::upper_bound(begin, rows.end(), length(*begin), {}, length);
    add_run(state, {begin, end});
    begin = end;
  }
  terms_.resize(terms_.size() + lookahead);
}

double PairedRows::sweep(State& state) {
  Sweep sweep(state, *this);
  Pair gain{};
  for (const Run run : runs_) gain += sweep.step_run(run);
  return gain[0] + gain[1] + sweep_rows(state, singles_);
}

void PairedRows::give_back(State& state) const {
  for (const Head& head : heads_) {
    for (std::size_t lane = 0; lane < 2; ++lane) state.multipliers[head.rows[lane]] = head.multiplier[lane];
  }
}

}  // namespace deephinge::solve
