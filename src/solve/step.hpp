// The step that raises the dual along one row's multiplier. It is written for `Rows`: one row, or two of equal length
// with no variable in common, which take their steps side by side.
#pragma once

#include "state.hpp"

namespace deephinge::solve {

/// Whether a long row's step should go on, given its residual at the start and now.
template <class Number>
auto is_unfinished(Number start, Number now) {
  const auto size = [](Number value) { return value > -value ? value : -value; };
  return size(now) > 1e-14 + 1e-3 * size(start);
}

/// Holds bare pointers, which the compiler can keep in registers across the stores of a sweep.
template <class Rows>
class Stepper {
  using Number = decltype(Rows::constant);

 public:
  /// The dual's derivative along the multiplier, and how fast that falls.
  struct Derivative {
    Number residual;
    Number curvature;
  };

  explicit Stepper(State& state)
      : costs_(state.costs.data()),
        responses_(state.responses.data()),
        low_(gather<Number>([&](auto) { return state.box.low; })),
        high_(gather<Number>([&](auto) { return state.box.high; })) {}

  [[gnu::always_inline]] Number cost(const Rows& rows, double Cost::*member) const {
    return gather<Number>([&](auto lane) { return costs_[rows.group(lane)].*member; });
  }

  /// The nearest multiplier that the rows allow.
  [[gnu::always_inline]] Number allowed(const Rows& rows, Number multiplier) const {
    return clip<Number>(multiplier, cost(rows, &Cost::low), cost(rows, &Cost::high));
  }

  /// A step as if no variable were clipped, which can only be too short. Returns the gain. A branch that
  /// passes over an idle row repays its mispredictions only if that is likely.
  template <std::size_t Size>
  [[gnu::always_inline]] Number step_short(const Rows& rows, Number& multiplier, bool likely_idle = false) const {
    const Number old = multiplier;
    Number curvature = cost(rows, &Cost::softness);
    Number residual = rows.constant - curvature * old;
    Term terms[Size];
    for (std::size_t i = 0; i < Size; ++i) {
      terms[i] = read(rows, i);
      residual += terms[i].coefficient * clip<Number>(terms[i].unclipped, low_, high_);
      curvature += terms[i].coefficient * terms[i].shift;
    }
    if constexpr (lanes<Number> == 1) {
      if (likely_idle && residual <= 0 && old == cost(rows, &Cost::low)) return 0;
    }
    const Number next = allowed(rows, old + residual * (1 / curvature));
    multiplier = next;
    for (Term& term : terms) term.move(next - old);
    return (next - old) * residual;
  }

  /// Looks at the rows where their multiplier is `multiplier`; with `Moves`, after changing it by `change` to that.
  template <bool Moves>
  [[gnu::always_inline]] Derivative look(const Rows& rows, Number multiplier, Number change = Number{}) const {
    const Number softness = cost(rows, &Cost::softness);
    Derivative at{rows.constant - softness * multiplier, softness};
    for (std::size_t i = 0; i < rows.size; ++i) {
      Term term = read(rows, i);
      if constexpr (Moves) term.move(change);
      const auto y = clip<Number>(term.unclipped, low_, high_);
      at.residual += term.coefficient * y;
      at.curvature += where_equal(y, term.unclipped, term.coefficient * term.shift);
    }
    return at;
  }

 private:
  struct Term {
    Response* responses[lanes<Number>];
    Number coefficient;
    Number unclipped;
    Number shift;  ///< How far a unit of the multiplier moves the variable.

    [[gnu::always_inline]] void move(Number change) {
      unclipped -= change * shift;
      for (std::size_t lane = 0; lane < lanes<Number>; ++lane) responses[lane]->unclipped = lane_of(unclipped, lane);
    }
  };

  [[gnu::always_inline]] Term read(const Rows& rows, std::size_t i) const {
    Term term{.coefficient = rows.coefficient(i)};
    for (std::size_t lane = 0; lane < lanes<Number>; ++lane) term.responses[lane] = &responses_[rows.column(i, lane)];
    term.unclipped = gather<Number>([&](auto lane) { return term.responses[lane]->unclipped; });
    term.shift = term.coefficient * gather<Number>([&](auto lane) { return term.responses[lane]->compliance; });
    return term;
  }

  const Cost* costs_;
  Response* responses_;
  Number low_;
  Number high_;
};

}  // namespace deephinge::solve
