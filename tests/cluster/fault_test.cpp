#include <sys/resource.h>

#include "deephinge/base/random.hpp"
#include "job.hpp"

namespace deephinge::test {
namespace {

TEST_F(Job, ARankThatDiesEndsTheJobAndIsNamed) {
  Process job(program(2) + words("run", 1'000'000, {"-D", "checkpoint.steps=2"}));
  wait_for_checkpoint("run");
  kill(ranks_of(job).back(), SIGKILL);
  const auto ended = job.wait();
  EXPECT_NE(ended.code, 0);
  EXPECT_THAT(ended.err, testing::ContainsRegex("rank [01] .*signal 9"));
  EXPECT_EQ(run({"infer", scratch_ / "run/checkpoint.h5", "--output", scratch_ / "inferred"}).code, 0);
}

TEST_F(Job, ARankThatCannotSeeTheDatasetIsNamed) {
  auto blind = words("run", 1);
  blind[3] = scratch_ / "elsewhere.h5";
  const auto ended =
      Process(mpirun() + Words{"-n", "2"} + program() + words("run", 1) + Words{":", "-n", "1"} + program() + blind)
          .wait();
  expect_refusal(ended, 2, "rank 2: " + blind[3]);
}

TEST_F(Job, ARankThatSeesAnotherDatasetOrModelIsNamed) {
  const auto beside = [&](const Words& second) {
    return Process(mpirun() + Words{"-n", "1"} + program() + words("run", 1) + Words{":", "-n", "1"} + program() +
                   second)
        .wait();
  };
  auto stale = words("run", 1);
  stale[3] = prepare({"--noise", "0.25", "--train", "60", "--validation", "4", "--test", "7"}, "stale.h5");
  expect_refusal(beside(stale), 2, "rank 1: its dataset differs");
  expect_refusal(beside(words("run", 2)), 2, "rank 1: its model or settings differ");
}

/// A limit on the size of files fails a write half-way, as a full disk does.
TEST_F(Job, AFullDiskStopsAllRanksAndKeepsTheLastCheckpoint) {
  const auto expected = finish("whole", 100, {"--threads", "1"});
  Process first(program() + words("run", 100, {"--threads", "1", "-D", "checkpoint.steps=2"}));
  wait_for_checkpoint("run");
  kill(first.id(), SIGTERM);
  ASSERT_EQ(first.wait().code, 128 + SIGTERM);
  const auto checkpoint = read_file(scratch_ / "run/checkpoint.h5");

  Process limited(mpirun() + Words{"-n", "2"} + program() +
                  words("run", 100, {"--resume", "-D", "checkpoint.steps=40"}));
  wait_until([&] { return limited.err().find("running") != std::string::npos; });
  const rlimit small{100'000, 100'000};
  for (const pid_t rank : ranks_of(limited)) prlimit(rank, RLIMIT_FSIZE, &small, nullptr);
  const auto ended = limited.wait();
  expect_refusal(ended, 2, "rank 0: " + (scratch_ / "run/checkpoint.h5").string() + ": cannot write");
  EXPECT_THAT(ended.err, testing::HasSubstr("File too large"));
  EXPECT_EQ(read_file(scratch_ / "run/checkpoint.h5"), checkpoint);
  EXPECT_EQ(finish("run", 100, {"--resume", "--threads", "1"}), expected);
}

TEST_F(Job, ACorruptCheckpointOrDatasetIsRefusedOrHarmless) {
  const auto expected = finish("run", 2);
  Random random(2);
  for (const auto& path : {scratch_ / "run/checkpoint.h5", scratch_ / "data.h5"}) {
    const auto bytes = read_file(path);
    int refused = 0;
    for (int trial = 0; trial < 12; ++trial) {
      auto damaged = bytes;
      damaged[random.below(bytes.size())] ^= 0x10;
      write_file(path, damaged);
      const auto ended = run(words("run", 2, {"--resume"}), trial == 0 ? 2 : 1);
      if (ended.code == 0) {
        EXPECT_EQ(result_in("run"), expected);
      } else {
        expect_refusal(ended, 2, path.filename());
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
    write_file(path, bytes);
  }
}

}  // namespace
}  // namespace deephinge::test
