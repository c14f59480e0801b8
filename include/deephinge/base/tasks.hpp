// The parallel loop that code with scratch space of its own thread can safely use.
#pragma once

#include <cstddef>
#include <functional>

namespace deephinge {

/// Calls `task` with 0 to count − 1, on all threads. While the caller waits, it takes up no task from outside this
/// loop, which could reuse the scratch space that it is holding.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace deephinge
