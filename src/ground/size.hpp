// How large a grounding will be, and how large it may be.
#pragma once

#include "plan.hpp"

namespace deephinge::ground {

struct Size {
  double rows = 0;
  double terms = 0;

  /// What a solve::Program takes.
  double bytes() const { return 16 * rows + 12 * terms; }
  Size operator+(const Size& other) const { return {rows + other.rows, terms + other.terms}; }
  Size operator*(double factor) const { return {rows * factor, terms * factor}; }
};

/// Whether a program of this size is within the limit and within 32-bit numbers.
bool fits(const Size& size, std::size_t memory_limit);

/// The refusal of a rule that needs `own`, where the whole program needs `total`. `how` is "about" or "at least".
InputError too_large(const rules::Rule& rule, const char* how, const Size& own, const Size& total,
                     std::size_t memory_limit);

struct Estimate {
  Size low;  ///< The size is very unlikely to be outside `low` to `high`, unless the data has rare, huge hubs.
  Size likely;
  Size high;
  double work = 0;  ///< Candidates and terms looked at.
};

/// A bound on Estimate::work.
inline double most_work(const Plan& plan) { return plan.most_substitutions * (1 + plan.most_terms); }

/// From bounds for a small rule, and from random paths through the join for a large one.
Estimate estimate(const Plan& plan, std::size_t memory_limit);

}  // namespace deephinge::ground
