#include "deephinge/neural/optimiser.hpp"

#include "flush_denormals.hpp"
#include "kernels.hpp"
#include "require.hpp"

namespace deephinge::neural {

void sgd_step(const SgdOptions& options, std::span<float> parameters, std::span<const float> gradient,
              std::span<float> velocity) {
  require(gradient.size() == parameters.size() && (options.momentum == 0 || velocity.size() == parameters.size()),
          "sgd_step needs a gradient, and with momentum a velocity, for each parameter");
  const FlushDenormals flush;
  kernels().sgd(options, parameters, gradient, velocity);
}

void adam_step(const AdamOptions& options, std::uint64_t step, std::span<float> parameters,
               std::span<const float> gradient, std::span<float> first_moment, std::span<float> second_moment) {
  const std::size_t count = parameters.size();
  require(gradient.size() == count && first_moment.size() == count && second_moment.size() == count,
          "adam_step needs a gradient and two moments for each parameter");
  require(step > 0, "adam_step counts steps from 1");
  const FlushDenormals flush;
  kernels().adam(options, step, parameters, gradient, first_moment, second_moment);
}

}  // namespace deephinge::neural
