#include "history.hpp"

namespace deephinge::test {
namespace {

class Reproduce : public AdditionFixture {
 protected:
  Ended reproduce(const char* output, const Words& options, int ranks = 1) const {
    return run(Words{"reproduce", "--mnist", digits_, "--output", scratch_ / output, "-D", "epochs=1"} + options,
               ranks);
  }
};

TEST_F(Reproduce, WritesEveryVariantBesideThePublishedFigures) {
  const auto ended = reproduce("all", {"--splits", "1"});
  ASSERT_EQ(ended.code, 0) << ended.err;
  const auto page = read_file(scratch_ / "all/report.html");
  for (const char* text : {"With image warps", "Without warps", "The published updates alone", "No simplex, no barrier",
                           "77.1 ± 2.5 in 120.3 s", "30.1 ± 2.5", "Changed: epochs=1", "The published finding"}) {
    EXPECT_THAT(ended.out, testing::HasSubstr(text));
    EXPECT_THAT(page, testing::HasSubstr(text));
  }
  EXPECT_THAT(ended.out, testing::Not(testing::HasSubstr("nan")));
  EXPECT_THAT(history_in(scratch_ / "all", "epoch"), testing::Contains(1.0).Times(3 * 2 * 3 + 3));
  Words files;
  for (const auto& entry : std::filesystem::directory_iterator(scratch_ / "all")) {
    files.push_back(entry.path().filename());
  }
  EXPECT_THAT(files, testing::UnorderedElementsAre("history.csv", "report.html", "summary.json"));
}

TEST_F(Reproduce, OnTwoRanksGivesWhatPrepareAndTrainGive) {
  const auto ended = reproduce("table", {"--splits", "2", "--variants", "warps"}, 2);
  ASSERT_EQ(ended.code, 0) << ended.err;
  const auto summary = summary_in(scratch_ / "table");
  const auto& cell = summary["variants"]["warps"]["structured-perceptron"][1];
  prepare({"--train", "150", "--test", "250", "--noise", "0.25", "--seed", "2"});
  const auto alone =
      train("noisy-addition.yaml", "run", settings({"loss=structured-perceptron", "epochs=1", "seed=2"}));
  const auto [first, second] = cell["splits"].get<std::array<double, 2>>();
  EXPECT_NEAR(second, alone["accuracy"], 1e-12);
  EXPECT_THAT(history_in(scratch_ / "table", "loss"), testing::Contains(alone["training"]["loss"].get<double>()));
  EXPECT_NEAR(cell["accuracy"], (first + second) / 2, 1e-12);
  EXPECT_NEAR(cell["deviation"], std::abs(first - second) / std::sqrt(2), 1e-12);
}

/// Local's sum is right if both digits are, or if their errors cancel.
TEST_F(Reproduce, BaselineIsThatOfTheNoiseModel) {
  ASSERT_EQ(reproduce("run", {"--splits", "40", "--variants", "safeguards"}).code, 0);
  const auto summary = summary_in(scratch_ / "run");
  ASSERT_EQ(summary["baseline"].size(), 3);
  for (const auto& cell : summary["baseline"]) {
    const double redrawn = cell["noise"];
    const double kept = 1 - redrawn;
    EXPECT_NEAR(cell["accuracy"], kept * kept + 2 * kept * redrawn * 0.1 + redrawn * redrawn * 0.067, 0.02);
  }
}

TEST_F(Reproduce, RefusesWhatWouldMislabelOrReplaceResults) {
  expect_refusal(reproduce("run", {"-D", "training.loss=squared-error"}), 2, "the loss cannot be set");
  expect_refusal(reproduce("run", {"-D", "epoch=1"}), 2, "unknown setting 'epoch'");
  expect_refusal(reproduce("run", {"--variants", "warped"}), 2, "warped");
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "run"));
  scratch_.write("run/summary.json", "{}");
  expect_refusal(reproduce("run", {}), 2, "--overwrite");
}

}  // namespace
}  // namespace deephinge::test
