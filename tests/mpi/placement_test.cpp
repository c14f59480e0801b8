#include "deephinge/mpi/placement.hpp"

#include <gtest/gtest.h>

namespace deephinge::mpi {
namespace {

using Masks = std::vector<std::vector<int>>;

TEST(Binding, IsTheDefaultUnlessTheLauncherWasToldOtherwise) {
  EXPECT_TRUE(leaves_binding_to_default("prterun -n 2 deephinge train model.yaml"));
  EXPECT_FALSE(leaves_binding_to_default("prterun -n 2 --bind-to core deephinge train model.yaml"));
  EXPECT_FALSE(leaves_binding_to_default("prterun --map-by ppr:1:package deephinge train model.yaml"));
  EXPECT_FALSE(leaves_binding_to_default("prted --prtemca ess env"));
}

TEST(FairThreads, AreTheRanksOwnProcessors) {
  const Masks node{{0, 1, 2}, {3}};
  EXPECT_EQ(fair_threads(node[0], node, {}), 3);
  EXPECT_EQ(fair_threads(node[1], node, {}), 1);
}

TEST(FairThreads, DivideProcessorsThatRanksShare) {
  const Masks node(3, {0, 1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_EQ(fair_threads(node[0], node, {}), 3);
  const Masks crowded(5, {0, 1});
  EXPECT_EQ(fair_threads(crowded[0], crowded, {}), 1);
}

TEST(FairThreads, KeepWithinTheQuota) {
  const Masks node{{0, 1, 2, 3}, {4, 5, 6, 7}};
  EXPECT_EQ(fair_threads(node[0], node, 4.0), 2);
  EXPECT_EQ(fair_threads(node[0], node, 0.5), 1);
}

}  // namespace
}  // namespace deephinge::mpi
