// Arrays that may be large, and are written in full before they are read.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "deephinge/base/huge_pages.hpp"

namespace deephinge::solve {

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
