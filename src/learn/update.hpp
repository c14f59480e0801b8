// From the summed gradient to the next parameters. Both functions take step `state.step` of `steps`.
#pragma once

#include "deephinge/learn/train.hpp"
#include "tally.hpp"

namespace deephinge::learn {

void update_networks(const Networks& networks, const TrainingSettings& settings, Tally& tally, std::uint64_t steps,
                     TrainingState& state);

/// Also notes whether the weights have settled.
void update_weights(std::span<const rules::Rule> rules, const Networks& networks, const TrainingSettings& settings,
                    Tally& tally, std::uint64_t steps, TrainingState& state);

}  // namespace deephinge::learn
