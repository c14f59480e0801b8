// Gradient descent on a network's parameters, as torch.optim.SGD and torch.optim.AdamW compute it.
//
// The caller owns the state, which starts at zero. A step on a part of the spans gives the same bits as that part of a
// step on the whole, so threads may divide them anywhere.
#pragma once

#include <cstdint>
#include <span>

namespace deephinge::neural {

struct SgdOptions {
  double learning_rate = 1e-3;
  double momentum = 0;
  double weight_decay = 0;  ///< This multiple of the parameter is added to its gradient.
};

/// `velocity` may be empty if there is no momentum.
void sgd_step(const SgdOptions& options, std::span<float> parameters, std::span<const float> gradient,
              std::span<float> velocity);

struct AdamOptions {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;  ///< Decoupled: each step scales the parameter by 1 − learning_rate · weight_decay.
};

/// `step` counts from 1.
void adam_step(const AdamOptions& options, std::uint64_t step, std::span<float> parameters,
               std::span<const float> gradient, std::span<float> first_moment, std::span<float> second_moment);

}  // namespace deephinge::neural
