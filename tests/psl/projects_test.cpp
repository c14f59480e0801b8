// Other people's projects, run unchanged.
#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

class PublishedProject : public PslProject {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(projects)) GTEST_SKIP() << projects << " is absent";
  }

  /// The summary of a run that must succeed.
  json solve(const Words& arguments) const {
    EXPECT_TRUE(ends(run(arguments + Words{"--output", output}), 0));
    return summary_in(output);
  }
  json solve_config(const std::string& name, const Words& more = {}) const {
    return solve(Words{"--config", projects / name / "cli" / (name + ".json")} + more);
  }
  json solve_pair(const std::string& stem) const {
    return solve({"--model", projects / (stem + ".psl"), "--data", projects / (stem + ".data"), "--infer"});
  }

  static void expect_energy_at_most(const json& summary, double reference) {
    EXPECT_LE(summary["energy"], reference * (1 + 1e-4));
    EXPECT_LE(summary["max_violation"], 1e-6);
  }

  const std::filesystem::path projects = shared_folder() / "psl/projects";
};

TEST_F(PublishedProject, SimpleAcquaintancesReachesItsEnergyAndAccuracy) {
  const auto summary = solve_config("simple-acquaintances");
  expect_energy_at_most(summary, 6878.03);
  EXPECT_NEAR(summary["accuracy"], 0.915, 1e-3);
}

TEST_F(PublishedProject, SmokersReachesItsEnergy) { expect_energy_at_most(solve_config("smokers"), 0.059425); }

TEST_F(PublishedProject, ThoseOfTheOlderFormatReachTheirEnergies) {
  expect_energy_at_most(solve_pair("kgupta-cc/cli/simple_cc"), 3.63636);
  expect_energy_at_most(solve_pair("kgupta-lp/cli/simple_lp"), 931.04);
  expect_energy_at_most(solve_pair("fairpsl-review/debug/compare_map/review"), 33.0925);
}

TEST_F(PublishedProject, EpinionsLearnsToRankAsWellAsPsl) { EXPECT_GE(solve_config("epinions")["auroc"], 0.83); }

TEST_F(PublishedProject, JesterInfersWithItsWrittenWeights) {
  const auto summary = solve_config("jester", {"-D", "runtime.learn=false"});
  EXPECT_EQ(summary["status"], "optimal");
  EXPECT_EQ(values_in(output / "RATING.txt").size(), 50'000);
}

}  // namespace
}  // namespace deephinge::test
