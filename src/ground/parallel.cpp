#include "parallel.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <exception>
#include <vector>

namespace deephinge::ground {

void for_each_index(std::size_t count, double work, const std::function<void(std::size_t)>& body) {
  if (work <= kTaskWork) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  run_in_order(
      count, count + 1, [&](std::size_t task, std::size_t) { body(task); }, [](std::size_t, std::size_t) {});
}

void run_in_order(std::size_t count, std::size_t slots, const Stage& produce, const Stage& consume) {
  // Tasks end in order and at most `slots` are under way, so those never share a remainder.
  std::vector<std::exception_ptr> errors(slots);
  std::size_t next = 0;
  const auto start = [&](tbb::flow_control& control) {
    if (next >= count) control.stop();
    return next++;
  };
  const auto work = [&](std::size_t task) {
    try {
      produce(task, task % slots);
    } catch (...) {
      errors[task % slots] = std::current_exception();
    }
    return task;
  };
  const auto finish = [&](std::size_t task) {
    if (errors[task % slots]) std::rethrow_exception(errors[task % slots]);
    consume(task, task % slots);
  };
  // Isolated, so that a caller's own parallel loop never starts a second iteration on a thread that waits here.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(slots, tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, start) &
                                      tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, work) &
                                      tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, finish));
  });
}

std::size_t useful_slots() { return 4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

}  // namespace deephinge::ground
