#include "job.hpp"

namespace deephinge::test {
namespace {

class Exact : public Job, public testing::WithParamInterface<const char*> {};

TEST_P(Exact, SameBitsOnAnyRanksAndThreads) {
  const auto on = [&](int ranks, int threads) {
    return finish("run", 3, {"--loss", GetParam(), "--threads", std::to_string(threads), "--overwrite"}, ranks);
  };
  const auto expected = on(1, 1);
  for (const auto& [ranks, threads] : {std::pair(1, 2), {1, 5}, {2, 1}, {3, 2}, {5, 1}, {8, 1}}) {
    EXPECT_EQ(on(ranks, threads), expected) << ranks << " ranks of " << threads << " threads";
  }
  EXPECT_THAT(last_.err, testing::HasSubstr("2 of 8 ranks are idle"));
  EXPECT_THAT(last_.err, testing::HasSubstr("running 8 ranks on 1 node, 1 thread a rank"));
}

INSTANTIATE_TEST_SUITE_P(Losses, Exact, testing::Values("energy", "structured-perceptron"));

TEST_F(Job, MoreRanksThanExamplesChangeNothingButTheSeedDoes) {
  prepare({"--noise", "0.25", "--train", "3", "--test", "2"});
  const auto expected = finish("one", 2, {"-D", "block=1"});
  EXPECT_EQ(finish("five", 2, {"-D", "block=1"}, 5), expected);
  finish("other", 2, {"-D", "block=1", "--seed", "1"});
  EXPECT_NE(summary_in(scratch_ / "other")["parameters_hash"], summary_in(scratch_ / "one")["parameters_hash"]);
}

TEST_F(Job, ManyPredictionsReachTheRootInPiecesAndInOrder) {
  prepare({"--noise", "0.5", "--train", "9", "--test", "6000"});
  const Words quick{"--threads",    "1",  "-D",       "decode=false", "-D",
                    "polish=false", "-D", "gap=1e-2", "-D",           "violation=1e-2"};
  const auto expected = finish("one", 1, quick);
  EXPECT_EQ(finish("three", 1, quick, 3), expected);
  EXPECT_EQ(read_file(scratch_ / "three/SUM.txt"), read_file(scratch_ / "one/SUM.txt"));
}

TEST_F(Job, ClassPriorOverAllRanksGivesTheSameBits) {
  const auto without = finish("without", 2);
  auto text = read_file(model_);
  write_file(model_, text.insert(text.find("  - \""), "  - \"5: Neural(+I, X) / |I| = 0.1 ^2\"\n"));
  const auto expected = finish("one", 2);
  EXPECT_NE(expected, without);
  EXPECT_EQ(finish("three", 2, {}, 3), expected);
}

TEST_F(Job, DefaultBindingLeavesNoCoreIdleAndAnAffinityMaskIsKept) {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  const auto threads_under = [&](const Words& launcher) {
    EXPECT_EQ(Process(launcher + program() + words("run", 1, {"--overwrite"})).wait().code, 0);
    return summary_in(scratch_ / "run")["machine"]["threads"].get<int>();
  };
  EXPECT_EQ(threads_under(mpirun() + Words{"-n", "1"}), threads_under({}));
  int first = 0;
  while (!CPU_ISSET(first, &mask)) ++first;
  EXPECT_EQ(threads_under({"taskset", "-c", std::to_string(first)}), 1);
  EXPECT_EQ(threads_under(Words{"taskset", "-c", std::to_string(first)} + mpirun() + Words{"-n", "1"}), 1);
}

}  // namespace
}  // namespace deephinge::test
