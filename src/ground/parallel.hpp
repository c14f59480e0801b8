// A loop that uses threads only where they pay, and whose failure does not depend on them.
#pragma once

#include <cstddef>
#include <functional>

namespace deephinge::ground {

/// About 0.2 ms of work, counted in rows looked at. Less than this is not worth a second thread.
inline constexpr double kTaskWork = 16384;

/// Calls `body` for 0 to count − 1, which is about `work` in all. If calls throw, the lowest one's error is thrown.
void for_each_index(std::size_t count, double work, const std::function<void(std::size_t)>& body);

/// Calls `produce(task, slot)` for tasks 0 to count − 1 on all threads, and `consume(task, slot)` for one after the
/// other, in order. A task has its slot, which is below `slots`, to itself between the two. If calls throw, the lowest
/// task's error is thrown.
using Stage = std::function<void(std::size_t task, std::size_t slot)>;
void run_in_order(std::size_t count, std::size_t slots, const Stage& produce, const Stage& consume);

/// Enough slots to keep every thread busy.
std::size_t useful_slots();

}  // namespace deephinge::ground
