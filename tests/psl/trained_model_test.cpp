// Using a run again: inferring with it, starting from it, and keeping its folder.
#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

class TrainedModel : public PslProject {
 protected:
  void SetUp() override {
    scratch.write("past.tsv", "a\t1\nb\t0\n");
    scratch.write("past.csv", "a,1,2\nb,-1,0\n");
    scratch.write("today.tsv", "c\nd\n");
    scratch.write("today.csv", "c,1,2\nd,-1,0\n");
    write_model();
    ASSERT_TRUE(ends(run({"train", model, "--output", trained}), 0));
  }

  void write_model(const std::string& training = "epochs: 20", const std::string& name = "sensor",
                   const std::string& network = "layers: [{dense: 2}, softmax]", const std::string& more = "") const {
    scratch.write("model.yaml", fmt::format(R"(
rules: ["1: Sensor(M, '1') = Failing(M) ^2", "0.1: !Failing(M) ^2"]
predicates:
  Failing/1: {{targets: {{learn: past.tsv, infer: today.tsv}}, truth: {{learn: past.tsv}}, evaluations: [Discrete]}}
  Sensor/2: {{type: DeepPredicate, network: {1}, classes: 2, features: {{learn: past.csv, infer: today.csv}}}}
networks: {{{1}: {{{2}}}}}
training: {{{0}}}
{3})",
                                            training, name, network, more));
  }

  void expect_predictions_of_training(const Words& words) const {
    ASSERT_TRUE(ends(run(words + Words{"--output", output}), 0));
    EXPECT_EQ(read_file(output / "FAILING.txt"), read_file(trained / "FAILING.txt"));
  }

  const std::filesystem::path trained = scratch / "run";
  const Words from_run{"-D", "start-from=" + trained.string()};
};

TEST_F(TrainedModel, InfersAndExplainsWithoutTheTrainingFiles) {
  std::filesystem::remove(scratch / "past.tsv");
  std::filesystem::remove(scratch / "past.csv");
  expect_predictions_of_training(Words{"infer", model} + from_run);
  expect_predictions_of_training({"infer", trained});
  EXPECT_TRUE(ends(run({"explain", output, "Failing(c)"}), 0));
  EXPECT_TRUE(ends(run({"infer", trained, "--split", "train", "--output", output}), 2, {"past.tsv", from_run[1]}));
}

TEST_F(TrainedModel, IsNamedInAModelFileFromThatFilesFolder) {
  write_model("start-from: run");
  expect_predictions_of_training({"infer", model});
}

TEST_F(TrainedModel, LeavesNoNetworkRandom) {
  write_model("", "renamed");
  EXPECT_TRUE(ends(run(Words{"infer", model, "--output", output} + from_run), 2, {"'renamed' is not trained"}));
}

TEST_F(TrainedModel, DoesNotIgnoreAnotherRunToStartFrom) {
  EXPECT_TRUE(ends(run({"infer", trained, "-D", "start-from=other", "--output", output}), 2, {"already trained"}));
}

TEST_F(TrainedModel, ThatIsUnfinishedStartsANewRunAsTheRefusalAdvises) {
  std::filesystem::remove(trained / "model.h5");
  const std::string checkpoint = trained / "checkpoint.h5";
  EXPECT_TRUE(ends(run({"infer", trained, "--output", output}), 2, {"--resume", checkpoint}));
  EXPECT_TRUE(ends(run({"train", model, "--output", trained, "--resume", "--epochs", "30"}), 2,
                   {"-D start-from=" + checkpoint}));
  expect_predictions_of_training({"train", model, "--epochs", "0", "-D", "start-from=" + checkpoint});
}

TEST_F(TrainedModel, OfASearchReportsItsRules) {
  ASSERT_TRUE(ends(run(Words{"train", model, "-D", "search=grid", "--output", output} + from_run), 0));
  EXPECT_THAT(read_file(output / "report.html"), HasSubstr("!Failing(M) ^2"));
}

TEST_F(TrainedModel, KeepsItsReportFromAnInference) {
  for (const char* name : {"model.h5", "checkpoint.h5"}) std::filesystem::rename(trained / name, scratch / name);
  EXPECT_TRUE(ends(run({"infer", scratch / "model.h5", "--output", trained}), 2, {"holds an earlier run"}));
}

TEST_F(TrainedModel, CheckFindsWhatTrainingWouldRefuse) {
  EXPECT_TRUE(ends(run({"check", model, "-D", "start-from=nowhere"}), 2, {"nowhere: there is no trained model"}));
  write_model("", "sensor", "layers: [{dense: 2}, softmax], weights: lost.safetensors");
  EXPECT_TRUE(ends(run({"check", model}), 2, {"lost.safetensors"}));
  write_model("", "sensor", "layers: [{dense: 2}, softmax]", "options: {runtime.validation: true}");
  EXPECT_TRUE(ends(run({"check", model}), 2, {"the validation split has no truth"}));
}

TEST_F(TrainedModel, WithAnExternalNetworkIsCheckedAndImportedWithoutPython) {
  write_model("", "sensor", "external: true");
  EXPECT_TRUE(ends(run({"check", model}), 0));
  EXPECT_TRUE(ends(run({"import", model, "--output", scratch / "data.h5"}), 0));
}

}  // namespace
}  // namespace deephinge::test
