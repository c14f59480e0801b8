#include "deephinge/base/random.hpp"
#include "job.hpp"

namespace deephinge::test {
namespace {

using testing::HasSubstr;

constexpr int kEpochs = 100;
const Words kOften{"--resume", "--threads", "1", "-D", "checkpoint.steps=3"};

class Signalled : public Job, public testing::WithParamInterface<int> {};

TEST_P(Signalled, OneRankStopsAllAndTheRunResumesOnOtherRanks) {
  const auto expected = finish("whole", kEpochs, {"--threads", "1"});
  Process job(program(2) + words("run", kEpochs, kOften));
  wait_for_checkpoint("run");
  kill(ranks_of(job).back(), GetParam());
  const auto stopped = job.wait();
  EXPECT_EQ(stopped.code, 128 + GetParam());
  EXPECT_THAT(stopped.err, HasSubstr("with a checkpoint; go on with --resume"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "run/summary.json"));
  EXPECT_EQ(finish("run", kEpochs, {"--resume", "--threads", "1"}, GetParam() == SIGTERM ? 3 : 1), expected);
  EXPECT_THAT(last_.err, HasSubstr("resuming after step"));
}

INSTANTIATE_TEST_SUITE_P(Signals, Signalled, testing::Values(SIGTERM, SIGINT, SIGUSR1));

TEST_F(Job, FiftyKillsLoseNothingButRecentSteps) {
  constexpr int kLongEpochs = 400;
  const auto expected = finish("whole", kLongEpochs, {"--threads", "1"});
  const auto partial_of = [&](const Process& job) {
    return scratch_ / "run" / fmt::format("checkpoint.h5.{}.partial", job.id());
  };
  Random random(1);
  int inside_a_write = 0;
  for (int kills = 0; kills < 50; ++kills) {
    Process job(program() + words("run", kLongEpochs, kOften));
    const auto partial = partial_of(job);
    // Each kill falls soon after a checkpoint begins, or soon after the start.
    if (kills % 5 != 0) wait_until([&] { return std::filesystem::exists(partial); });
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(kills % 2 == 0 ? 30'000 : 1'000)));
    kill(job.id(), SIGKILL);
    ASSERT_EQ(job.wait().code, -SIGKILL);
    inside_a_write += std::filesystem::exists(partial) ? 1 : 0;
  }
  EXPECT_GT(inside_a_write, 0);
  EXPECT_EQ(finish("run", kLongEpochs, {"--resume", "--threads", "1"}), expected);
  EXPECT_THAT(last_.err, HasSubstr("resuming after step"));
  for (const auto& entry : std::filesystem::directory_iterator(scratch_ / "run")) {
    EXPECT_NE(entry.path().extension(), ".partial");
  }
}

TEST_F(Job, ResumingNamesWhatDiffers) {
  const auto expected = finish("run", 2);
  expect_refusal(run(words("run", 2, {"--resume", "--seed", "4"})), 2,
                 "it had 'seed = 0', and this one has 'seed = 4'");
  const auto text = read_file(model_);
  write_file(model_, std::string(text).replace(text.find("Local(I, X) = Digit"), 13, "Local(I, X) <="));
  expect_refusal(run(words("run", 2, {"--resume"})), 2, "this one has 'rule 2 = ");
  write_file(model_, text);
  EXPECT_EQ(finish("run", 2, {"--resume"}), expected);
  prepare({"--noise", "0.3", "--train", "53", "--validation", "4", "--test", "7"});
  expect_refusal(run(words("run", 2, {"--resume"}), 2), 2, "fingerprint of the dataset");
  EXPECT_EQ(result_in("run"), expected);
}

TEST_F(Job, AnEarlierRunIsNeverOverwrittenUnasked) {
  const auto first = finish("run", 1);
  expect_refusal(run(words("run", 2)), 2, "holds an earlier run");
  expect_refusal(run({"infer", scratch_ / "run", "--output", scratch_ / "run"}), 2, "holds an earlier run");
  EXPECT_EQ(result_in("run"), first);
  EXPECT_NE(finish("run", 2, {"--overwrite"}), first);
}

TEST_F(Job, TwoJobsCannotShareAFolder) {
  const Process first(program() + words("run", 1'000'000, kOften));
  wait_for_checkpoint("run");
  expect_refusal(run(words("run", 1'000'000, kOften)), 2, "another job is using this folder");
}

}  // namespace
}  // namespace deephinge::test
