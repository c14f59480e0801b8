#include "threads.hpp"

#include <oneapi/tbb/task_arena.h>

#include <atomic>

#include "deephinge/base/tasks.hpp"
#include "flush_denormals.hpp"

namespace deephinge::neural {

void share(std::size_t size, std::size_t least, const std::function<void(std::size_t, std::size_t)>& work) {
  if (size < 2 * least) return work(0, size);
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  const std::size_t step = round_up(divide_up(size, std::min(threads, size / least)), widest_vector);
  run_tasks(divide_up(size, step), [&](std::size_t part) {
    const FlushDenormals flush;
    work(part * step, std::min(step, size - part * step));
  });
}

void multiply(const Product& product) {
  constexpr std::size_t least_columns = 96;  // Narrower parts lose the speed of skipping zeros.
  constexpr std::size_t least_multiplications = std::size_t{1} << 21;
  constexpr std::size_t rows_per_fetch = 8;  // Reading the right matrix takes as long as this many rows.
  const std::size_t column_cost = std::max(product.rows.size(), rows_per_fetch) * product.depth.size();
  share(product.columns, std::max(least_columns, least_multiplications / column_cost),
        [&](std::size_t first, std::size_t count) {
          thread_local ProductScratch scratch;
          kernels().multiply(product.with_columns(first, count), scratch);
        });
}

bool accumulate_rows(ConstMatrix terms, std::size_t rows, std::size_t columns, std::int64_t* sum) {
  constexpr std::size_t least_terms = std::size_t{1} << 17;
  std::atomic<bool> valid = true;
  share(rows, divide_up(least_terms, columns), [&](std::size_t first, std::size_t count) {
    if (!kernels().accumulate(terms.from(first), count, columns, sum + first * columns)) valid = false;
  });
  return valid;
}

}  // namespace deephinge::neural
