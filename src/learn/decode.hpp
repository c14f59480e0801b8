// From a MAP state to one class for each category.
//
// A rule P(.., +X) = 1 . declares categories. The MAP state leaves those that no weighted rule touches undetermined,
// so the most confident of the touched ones are fixed, the rest are solved again, and so on.
#pragma once

#include "deephinge/learn/losses.hpp"

namespace deephinge::learn {

using Category = std::span<const AtomId>;

/// The categories that weighted rows touch.
std::vector<Category> weighted_categories(const solve::Program& program, std::span<const rules::Rule> rules);

/// Replaces `state`, the values of a MAP state, by those of a state in which all the categories have one class.
/// If none is found within a bounded number of solves, leaves it and returns false.
bool decode(const solve::Program& program, std::vector<Category> categories, const solve::Values& values,
            const solve::Options& options, std::size_t rounds, std::vector<double>& state, SolveCounts& counts);

}  // namespace deephinge::learn
