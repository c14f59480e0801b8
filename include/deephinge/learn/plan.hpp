// Which examples make each batch, and which rank holds them.
//
// The data is cut into slices, and block j of every batch comes from slice j. The cut depends only on the examples'
// costs and on the sizes of batch and block, so a batch is the same list of blocks on any number of ranks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace deephinge::learn {

struct Slice {
  std::size_t number = 0;
  std::size_t quota = 0;               ///< Its examples in a batch. The last batch of an epoch may take fewer.
  std::vector<std::uint32_t> members;  ///< Positions in Plan::owned.

  /// The part of `order`, a permutation of the members, that a step of an epoch takes.
  std::span<const std::uint32_t> block(std::span<const std::uint32_t> order, std::size_t step) const;
};

struct Plan {
  std::size_t examples = 0;  ///< On all ranks.
  std::size_t batch = 0;
  std::size_t blocks = 0;  ///< In a batch: the most ranks, or threads, that have work.

  std::vector<std::uint32_t> owned;  ///< This rank's examples, ascending.
  std::vector<Slice> slices;         ///< This rank's slices.

  std::size_t steps_per_epoch() const { return examples == 0 ? 0 : (examples + batch - 1) / batch; }
};

/// A batch of 0 is all examples. Slices get about equal costs, in runs of neighbours so that reading them is quick.
Plan make_plan(std::span<const float> costs, std::size_t batch, std::size_t block, int rank, int ranks);

}  // namespace deephinge::learn
