// A check that all ranks started from the same thing.
#pragma once

#include "deephinge/base/error.hpp"
#include "deephinge/mpi/group.hpp"

namespace deephinge::mpi {

/// Collective. Throws InputError on each rank whose value is not the root's. `fault` is such as "dataset differs".
inline void require_same(Group& group, std::uint64_t value, std::string_view fault) {
  auto roots = value;
  group.broadcast(std::span(&roots, 1));
  if (value != roots) {
    throw InputError("its {} from rank 0's; give every node the same program, files and arguments", fault);
  }
}

}  // namespace deephinge::mpi
