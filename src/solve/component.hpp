// Solves one component: by coordinate ascent and, once that has cost as much as factorising would, by interior point.
#pragma once

#include <vector>

#include "certificate.hpp"

namespace deephinge::solve {

struct Outcome {
  Certificate certificate;
  std::size_t sweeps = 0;
  std::vector<RowId> conflict;  ///< Not empty if the component is infeasible.
};

/// What is asked of a component.
struct Request {
  Goal needed;
  Goal wanted;          ///< No looser than `needed`; pursued only for as long as that is cheap.
  double rounding = 0;  ///< A gap that rounding alone may leave.
  std::size_t max_sweeps = 0;
  const std::function<void(const Progress&)>* progress = nullptr;
};

/// Starts from the state's values, multipliers and forces, and leaves the answer there.
Outcome solve_component(State& state, const Component& component, const Request& request);

}  // namespace deephinge::solve
