#include "deephinge/neural/fixed_point.hpp"

#include "kernels.hpp"
#include "require.hpp"
#include "threads.hpp"

namespace deephinge::neural {

bool accumulate(std::span<const float> gradient, std::span<std::int64_t> sum) {
  require(gradient.size() == sum.size(), "accumulate needs spans of one size");
  return accumulate_rows({gradient.data(), 1}, sum.size(), 1, sum.data());
}

void add(std::span<const std::int64_t> part, std::span<std::int64_t> sum) {
  require(part.size() == sum.size(), "add needs spans of one size");
  kernels().add_integers(part, sum);
}

void to_float(std::span<const std::int64_t> sum, double factor, std::span<float> gradient) {
  require(gradient.size() == sum.size(), "to_float needs spans of one size");
  kernels().to_float(sum, factor, gradient);
}

}  // namespace deephinge::neural
