// The linear system of a Newton step on one component, by sparse LDLᵀ.
#pragma once

#include <memory>
#include <span>

#include "layout.hpp"

namespace deephinge::solve {

/// A component's soft and hard rows, numbered from 0.
inline std::uint32_t packed_row(const Component& component, std::size_t number) {
  const std::uint32_t soft = component.soft.size();
  return number < soft ? component.soft.begin + number : component.hard.begin + (number - soft);
}

/// The matrix [D Aᵀ; −A E] over a component's variables and then its rows, with D and E diagonal and positive.
/// Keeping both in one matrix lets the ordering deal with long rows and hub variables alike.
class SaddleSystem {
 public:
  SaddleSystem(const Layout& layout, const Component& component);
  SaddleSystem(const SaddleSystem&) = delete;
  SaddleSystem& operator=(const SaddleSystem&) = delete;
  ~SaddleSystem();

  /// The multiplications of one factorisation; infinite if the factor would take too much memory.
  double work() const;

  /// False if rounding has spoilt the factor.
  bool factor(std::span<const double> diagonal);

  /// Replaces a right-hand side by the solution.
  void solve(std::span<double> vector) const;

 private:
  struct Factorisation;
  std::unique_ptr<Factorisation> own_;
};

}  // namespace deephinge::solve
