// Running part of a test on a given number of threads, even more than the machine has cores.
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

namespace deephinge::test {

template <class Work>
auto on_threads(int threads, const Work& work) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute(work);
}

}  // namespace deephinge::test
