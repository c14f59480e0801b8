// Arrays that may be large, and are written in full before they are read.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace deephinge::solve {

/// Saves most of the page faults of a large array.
inline void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = 2U << 20U;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
}

/// Leaves new elements unwritten, so that the threads that fill a large array also share its page faults.
template <class T>
struct UnfilledAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnfilledAllocator<U>;
  };

  T* allocate(std::size_t count) {
    T* start = std::allocator<T>::allocate(count);
    advise_huge_pages(start, count * sizeof(T));
    return start;
  }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

template <class T>
using Buffer = std::vector<T, UnfilledAllocator<T>>;

}  // namespace deephinge::solve
