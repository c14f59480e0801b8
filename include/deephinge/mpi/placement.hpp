// How many threads each rank runs, so that a node's cores are all used and none is used twice.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "deephinge/mpi/group.hpp"

namespace deephinge::mpi {

struct Placement {
  int threads = 1;          ///< Of this rank.
  std::string description;  ///< Of the whole job, on one line.
};

/// Shares out each node's processors. Where Open MPI has bound the ranks by its own default, which leaves cores idle,
/// they are bound again, to equal parts of what the launcher may use. `threads` above 0 overrides the count.
/// Call it before any parallel work.
Placement place(Group& group, int threads);

/// Whether a command line is that of Open MPI 5's mpirun, and says nothing of where ranks run.
bool leaves_binding_to_default(std::string_view command);

/// The threads for a rank that may run on `own`, beside all its node's ranks (itself included) and within a quota of
/// processor time. A processor that several ranks may use counts in part for each.
int fair_threads(std::span<const int> own, std::span<const std::vector<int>> node, std::optional<double> quota);

/// Runs `work` on the calling thread, with that many threads for its parallel parts.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace deephinge::mpi
