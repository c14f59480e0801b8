// The root's part of a training step: from the summed gradient to the next parameters.
#pragma once

#include "deephinge/learn/train.hpp"
#include "tally.hpp"

namespace deephinge::learn {

/// Takes step `state.step` of `steps` for the networks and the rule weights, and notes whether they have settled.
void update_parameters(std::span<const rules::Rule> rules, const TrainingSettings& settings, Tally& tally,
                       std::uint64_t steps, TrainingState& state);

}  // namespace deephinge::learn
