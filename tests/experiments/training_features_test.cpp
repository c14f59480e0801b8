// The training features, through the program.
#include <numbers>
#include <set>

#include "deephinge/data/hdf5.hpp"
#include "deephinge/project/stored_model.hpp"
#include "history.hpp"

namespace deephinge::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

class TrainingFeatures : public AdditionFixture {
 protected:
  void SetUp() override { prepare({"--noise", "0.5", "--train", "16", "--test", "4"}); }

  nlohmann::json train_with(const char* output, const Words& assignments) {
    return train("noisy-addition.yaml", output, settings(Words{"epochs=4"} + assignments) + Words{"--overwrite"});
  }

  std::string outputs_in(const char* folder) const { return read_file(scratch_ / folder / "NEURAL.txt"); }

  /// The first layer's parameters, after training with nothing but weight decay to move them.
  std::vector<double> decayed(const Words& assignments) {
    auto text = read_file(model("addition.yaml"));
    text.replace(text.find("1: Neural"), 1, "0");
    const auto ended = run(Words{"train", scratch_.write("idle.yaml", text), "--data", scratch_ / "data.h5", "--output",
                                 scratch_ / "idle", "--overwrite"} +
                           settings(Words{"learning-rate=0.1", "weight-decay=2", "weights.frozen=true"} + assignments));
    EXPECT_EQ(ended.code, 0) << ended.err;
    return data::Hdf5File::open(scratch_ / "idle/model.h5", project::kModelFormat, 1)
        .read<double>("/networks/lenet/0.weight");
  }
};

TEST_F(TrainingFeatures, FrozenWeightsStayAsWrittenWhileTheNetworkLearns) {
  train_with("start", {"epochs=0"});
  EXPECT_THAT(train_with("run", {"weights.frozen=true"})["rule_weights"], ElementsAre(1.0, 1.0));
  EXPECT_NE(outputs_in("run"), outputs_in("start"));
}

TEST_F(TrainingFeatures, FrozenNetworkStaysAsItStartsWhileTheWeightsLearn) {
  const auto start = train_with("start", {"epochs=0"});
  EXPECT_NE(train_with("run", {"freeze-network=true"})["rule_weights"], start["rule_weights"]);
  EXPECT_EQ(outputs_in("run"), outputs_in("start"));
}

TEST_F(TrainingFeatures, StartFromTakesAnEarlierRunsWeightsAndNetwork) {
  const auto first = train_with("first", {});
  const auto second = train_with("second", {"epochs=0", "seed=5", "start-from=" + (scratch_ / "first").string()});
  EXPECT_NEAR(second["rule_weights"][0], first["rule_weights"][0], 1e-12);
  EXPECT_EQ(outputs_in("second"), outputs_in("first"));
}

TEST_F(TrainingFeatures, GumbelNoiseWarpsAndDropoutEachActInTrainingAlone) {
  const Words still{"gumbel=0", "dropout=false", "warp.degrees=0", "warp.scale=0", "warp.shear=0", "warp.shift=0"};
  train_with("start", still + Words{"epochs=0"});
  std::set<std::string> hashes{train_with("run", still)["parameters_hash"].get<std::string>()};
  const Words noises{"gumbel=1", "dropout=true", "warp.degrees=9", "warp.scale=0.1", "warp.shear=0.1", "warp.shift=1"};
  for (const auto& noise : noises) {
    EXPECT_TRUE(hashes.insert(train_with("run", still + Words{noise})["parameters_hash"]).second) << noise;
  }
  train_with("run", noises + Words{"epochs=0"});
  EXPECT_EQ(outputs_in("run"), outputs_in("start"));
}

/// With no gradient, each step multiplies a parameter by 1 − rate · decay · the schedule's factor.
TEST_F(TrainingFeatures, WeightDecayFollowsEachSchedule) {
  constexpr int kSteps = 4;
  const std::map<std::string, double (*)(double)> schedules{
      {"constant", [](double) { return 1.0; }},
      {"cosine", [](double step) { return (1 + std::cos(std::numbers::pi * step / kSteps)) / 2; }},
      {"linear", [](double step) { return 1 - step / kSteps; }},
      {"inverse", [](double step) { return 1 / (step + 1); }}};
  const auto start = decayed({"epochs=0"});
  for (const auto& [name, factor] : schedules) {
    auto expected = start;
    for (int step = 0; step < kSteps; ++step) {
      for (auto& value : expected) value *= 1 - 0.1 * 2 * factor(step);
    }
    const std::string optimiser = name < "d" ? "optimiser=adam" : "optimiser=sgd";
    EXPECT_THAT(decayed({"epochs=4", "schedule=" + name, optimiser}), Pointwise(DoubleNear(1e-6), expected)) << name;
  }
}

/// A heavy weight decay makes a trained network forget.
TEST_F(TrainingFeatures, ValidationKeepsTheBestParametersAndNotTheLast) {
  prepare({"--noise", "0.5", "--train", "100", "--validation", "50", "--test", "0"});
  train_with("first", {"epochs=25", "batch=10", "gumbel=0", "validate-every=100"});
  const auto summary = train_with("run", {"epochs=12", "batch=0", "learning-rate=1e-4", "weight-decay=2000",
                                          "schedule=constant", "start-from=" + (scratch_ / "first").string()});
  const auto scores = history_in(scratch_ / "run", "validation_score");
  ASSERT_EQ(scores.size(), 12);
  const auto best = std::max_element(scores.rbegin(), scores.rend());
  ASSERT_GT(*best, scores.back());
  const auto weights = history_in(scratch_ / "run", "Neural(I, X) = Digit(I, X) ^2");
  EXPECT_EQ(summary["rule_weights"][0], weights[scores.rend() - best - 1]);
  ASSERT_EQ(run({"infer", scratch_ / "run", "--split", "validation", "--output", scratch_ / "again"}).code, 0);
  EXPECT_EQ(summary_in(scratch_ / "again")["accuracy"], *best);
}

}  // namespace
}  // namespace deephinge::test
