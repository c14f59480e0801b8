#include "deephinge/learn/settings.hpp"

#include <cmath>
#include <numbers>

namespace deephinge::learn {

double schedule_factor(Schedule schedule, std::uint64_t step, std::uint64_t steps) {
  const double done = static_cast<double>(step) / static_cast<double>(steps);
  switch (schedule) {
    case Schedule::cosine:
      return (1 + std::cos(std::numbers::pi * done)) / 2;
    case Schedule::linear:
      return 1 - done;
    case Schedule::inverse:
      return 1 / static_cast<double>(step + 1);
    default:
      return 1;
  }
}

}  // namespace deephinge::learn
