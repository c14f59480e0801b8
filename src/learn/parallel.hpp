#pragma once

#include "deephinge/base/tasks.hpp"

namespace deephinge::learn {

/// As `run_tasks`, or on this thread if `serial`.
template <class Work>
void for_each_index(std::size_t count, const Work& work, bool serial = false) {
  if (!serial) return run_tasks(count, std::cref(work));
  for (std::size_t i = 0; i < count; ++i) work(i);
}

}  // namespace deephinge::learn
