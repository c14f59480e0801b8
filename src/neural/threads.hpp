// Sharing one large operation among idle threads, as when a batch is a single call of a wide network.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels.hpp"

namespace deephinge::neural {

/// Calls work(first, count) on parts of `size` things. They begin at whole vectors, and have at least about `least`.
void share(std::size_t size, std::size_t least, const std::function<void(std::size_t, std::size_t)>& work);

/// Threads take separate columns, so the bits are those of one thread.
void multiply(const Product& product);

/// As the kernel `accumulate`.
bool accumulate_rows(ConstMatrix terms, std::size_t rows, std::size_t columns, std::int64_t* sum);

}  // namespace deephinge::neural
