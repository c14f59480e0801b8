// Learning the rule weights: mirror descent on the simplex, inside a logarithmic barrier.
#pragma once

#include <span>
#include <vector>

#include "deephinge/learn/settings.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::learn {

/// The weights as written, with 0 for a hard rule.
std::vector<double> written_weights(std::span<const rules::Rule> rules);

/// The weights to start learning from: scaled onto the simplex, if that is on. Refuses a negative one.
std::vector<double> starting_weights(std::span<const rules::Rule> rules, std::vector<double> weights,
                                     const WeightSettings& settings);

/// One step against `gradient`, the loss's derivative, and the regularisers' own. Only rules written with a weight
/// above 0 take part. The mirror step works in logarithms and leaves no weight below 1e-300, so none is lost for good.
void step_weights(std::span<const rules::Rule> rules, std::span<double> weights, std::span<const double> gradient,
                  double rate, const WeightSettings& settings);

}  // namespace deephinge::learn
