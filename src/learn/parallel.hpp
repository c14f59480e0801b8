#pragma once

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace deephinge::learn {

/// Calls `work` with 0 to count − 1 on all threads, or on this one if `serial`. While it waits, a thread takes on no
/// outer task, which could reuse the scratch space that its caller is holding.
template <class Work>
void for_each_index(std::size_t count, const Work& work, bool serial = false) {
  if (serial || count <= 1) {
    for (std::size_t i = 0; i < count; ++i) work(i);
  } else {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
  }
}

}  // namespace deephinge::learn
