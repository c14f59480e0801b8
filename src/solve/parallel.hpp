// Loops on several threads, whose results do not depend on how many there are. Short loops stay on the caller's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "deephinge/base/tasks.hpp"

namespace deephinge::solve {

/// The indices from `begin` up to, but without, `end`.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
};

constexpr Range first(std::size_t count) { return {0, static_cast<std::uint32_t>(count)}; }

/// The sum, in order, of what the tasks return.
template <class Task>
auto sum_tasks(Range indices, const Task& task) {
  using Sum = decltype(task(0));
  std::vector<Sum> parts(indices.size());
  run_tasks(indices.size(), [&](std::uint32_t i) { parts[i] = task(indices.begin + i); });
  return std::accumulate(parts.begin(), parts.end(), Sum{});
}

constexpr std::uint32_t chunk_size = 8192;

constexpr Range chunks_of(Range all) { return {0, (all.end - all.begin + chunk_size - 1) / chunk_size}; }

inline Range chunk(Range all, std::uint32_t number) {
  const std::uint32_t begin = all.begin + number * chunk_size;
  return {begin, begin + std::min(chunk_size, all.end - begin)};
}

template <class Body>
void for_chunks(Range all, const Body& body) {
  if (all.size() <= chunk_size) return body(all);
  run_tasks(chunks_of(all).size(), [&](std::uint32_t number) { body(chunk(all, number)); });
}

template <class Body>
void for_indices(Range all, const Body& body) {
  for_chunks(all, [&](Range some) {
    for (std::uint32_t i = some.begin; i < some.end; ++i) body(i);
  });
}

template <class Body>
auto sum_chunks(Range all, const Body& body) {
  if (all.size() <= chunk_size) return body(all);
  return sum_tasks(chunks_of(all), [&](std::uint32_t number) { return body(chunk(all, number)); });
}

}  // namespace deephinge::solve
