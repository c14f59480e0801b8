#include "parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace deephinge::solve {

void run_tasks(Range indices, const std::function<void(std::uint32_t)>& task) {
  if (indices.size() == 1) return task(indices.begin);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(indices.begin, indices.end, task); });
}

}  // namespace deephinge::solve
