// One example's loss, as both the trainer and a caller's own loop take it.
#pragma once

#include <oneapi/tbb/task_arena.h>

#include "deephinge/learn/losses.hpp"

namespace deephinge::learn {

inline solve::Options training_solve_options(const TrainingSettings& settings) {
  return {.gap = settings.tolerance, .violation = settings.tolerance, .polish = false};
}

/// The chosen loss and the terms on the deep atoms alone. `states` must have been started on the example with these
/// inputs. The result means nothing if they then have a conflict.
inline Gradient example_loss(const Loss& loss, const TrainingSettings& settings, const Example& example,
                             std::span<const double> inputs, States& states) {
  Gradient gradient = tbb::this_task_arena::isolate([&] { return loss.gradient(states, settings); });
  if (states.conflict()) return gradient;
  add_supervision(settings.supervised, example.labelling->deep_truth, inputs, gradient);
  add_sharpening(settings.sharpen, inputs.first(example.structure().deep_inputs), gradient);
  return gradient;
}

}  // namespace deephinge::learn
