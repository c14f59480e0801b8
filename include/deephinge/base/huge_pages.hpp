// Saves most of the page faults of a large array.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace deephinge {

/// It is only advice, so the result does not matter.
inline void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2U << 20U;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace deephinge
