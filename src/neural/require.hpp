// Checks on a caller's arguments, made once a call.
#pragma once

#include <stdexcept>

namespace deephinge::neural {

inline void require(bool condition, const char* requirement) {
  if (!condition) throw std::invalid_argument(requirement);
}

}  // namespace deephinge::neural
