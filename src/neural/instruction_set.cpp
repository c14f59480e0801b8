#include "deephinge/neural/instruction_set.hpp"

#include <hwy/targets.h>

#include "deephinge/base/error.hpp"
#include "kernels.hpp"

namespace deephinge::neural {

std::int64_t supported_instruction_sets() {
  // Read once, since Highway leaves out of later answers whatever has been restricted.
  static const std::int64_t supported = hwy::SupportedTargets() & HWY_TARGETS;
  return supported;
}

void restrict_instruction_sets(std::int64_t mask) {
  if ((mask & supported_instruction_sets()) == 0) {
    throw InputError("this processor cannot run the instruction set {}; use a machine that can",
                     hwy::TargetName(mask & -mask));
  }
  hwy::DisableTargets(~mask);
}

std::int64_t instruction_set() { return kernels().target; }

std::string instruction_set_name() { return hwy::TargetName(instruction_set()); }

}  // namespace deephinge::neural
