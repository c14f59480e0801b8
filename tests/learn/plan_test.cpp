#include "deephinge/learn/plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "deephinge/base/random.hpp"

namespace deephinge::learn {
namespace {

/// For each step and block, its examples, over all ranks.
std::map<std::pair<std::size_t, std::size_t>, std::vector<std::uint32_t>> epoch_of(const std::vector<float>& costs,
                                                                                   std::size_t batch, std::size_t block,
                                                                                   int ranks) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::uint32_t>> blocks;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto plan = make_plan(costs, batch, block, rank, ranks);
    for (const auto& slice : plan.slices) {
      for (std::size_t step = 0; step < plan.steps_per_epoch(); ++step) {
        for (const auto member : slice.block(slice.members, step)) {
          blocks[{step, slice.number}].push_back(plan.owned[member]);
        }
      }
    }
  }
  return blocks;
}

TEST(Plan, TakesEachExampleOnceAnEpochInTheSameBlocksOnAnyRanks) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<float> costs(1 + random.below(400));
    for (auto& cost : costs) cost = static_cast<float>(random.below(1 + trial % 5));
    const std::size_t batch = random.below(60);
    const std::size_t block = 1 + random.below(9);
    const auto blocks = epoch_of(costs, batch, block, 1);
    EXPECT_EQ(epoch_of(costs, batch, block, static_cast<int>(2 + random.below(9))), blocks);
    std::vector<int> uses(costs.size());
    for (const auto& [place, examples] : blocks) {
      EXPECT_LE(examples.size(), block);
      for (const auto example : examples) ++uses[example];
    }
    EXPECT_EQ(uses, std::vector(costs.size(), 1));
  }
}

TEST(Plan, BalancesRanksWhenTheDearExamplesLieTogether) {
  std::vector<float> costs(8000, 1);
  std::fill_n(costs.begin(), 1000, 50);
  const double fair = std::accumulate(costs.begin(), costs.end(), 0.0) / 4;
  for (int rank = 0; rank < 4; ++rank) {
    double load = 0;
    for (const auto example : make_plan(costs, 64, 8, rank, 4).owned) load += costs[example];
    EXPECT_NEAR(load, fair, 0.1 * fair);
  }
}

}  // namespace
}  // namespace deephinge::learn
