#include "support/addition.hpp"

namespace deephinge::test {
namespace {

/// The parameter is the number of ranks.
class BadInput : public AdditionFixture, public testing::WithParamInterface<int> {
 protected:
  void expect_training_refused(const std::string& model_file, const std::string& dataset, const Words& options,
                               int code, const std::string& cause) {
    expect_refusal(
        run(Words{"train", model_file, "--data", dataset, "--output", scratch_ / "run"} + options, GetParam()), code,
        cause);
    EXPECT_FALSE(std::filesystem::exists(scratch_ / "run"));
  }

  std::string edited_model(const std::string& from, const std::string& to) const {
    auto text = read_file(model("addition.yaml"));
    return scratch_.write("edited.yaml", text.replace(text.find(from), from.size(), to));
  }
};

TEST_P(BadInput, DatasetThatIsMissingTruncatedOrWrong) {
  const auto dataset = prepare({"--train", "20", "--test", "5"});
  const auto bytes = read_file(dataset);
  const auto plain = model("addition.yaml");
  expect_training_refused(plain, scratch_ / "none.h5", {}, 2, "No such file");
  expect_training_refused(plain, scratch_.write("half.h5", bytes.substr(0, bytes.size() / 2)), {}, 2, "truncated file");
  expect_training_refused(plain, plain, {}, 2, "cannot read as a deephinge-dataset file");
  expect_training_refused(model("noisy-addition.yaml"), dataset, {}, 2, "predicate Local, but this dataset does not");
}

TEST_P(BadInput, RuleSettingOrLayerThatIsWrong) {
  const auto dataset = prepare({"--train", "20", "--test", "5"});
  expect_training_refused(edited_model("Digit(I, +X) = 1", "Digt(I, +X) = 1"), dataset, {}, 2, "edited.yaml:5:6: ");
  expect_training_refused(edited_model("epochs:", "epocs:"), dataset, {}, 2,
                          "unknown setting 'epocs'; did you mean 'epochs'?");
  expect_training_refused(edited_model("dense: 10\n", "dense: 11\n"), dataset, {}, 2,
                          "11 outputs, but Neural has 10 classes");
  expect_training_refused(model("addition.yaml"), dataset, {"-D", "learning-rate=fast"}, 2,
                          "learning-rate must be a number");
}

TEST_P(BadInput, TruthThatIsAboutNoTarget) {
  const auto model_file =
      scratch_.write("off.yaml", "rules: ['1: !A(X)']\npredicates: {A/1: {targets: [[a]], truth: [[b]]}}");
  expect_refusal(run({"train", model_file, "--output", scratch_ / "run"}, GetParam()), 2,
                 "such as A('b'), is about a target");
}

TEST_P(BadInput, OutputThatWouldReplaceATrainedModel) {
  prepare({"--train", "20", "--test", "5"});
  train("addition.yaml", "run", {"--epochs", "1"});
  const auto ended =
      run({"prepare", "mnist-addition", "--mnist", digits_, "--output", scratch_ / "run/model.h5"}, GetParam());
  expect_refusal(ended, 2, "would replace an HDF5 file of another kind");
}

TEST_P(BadInput, LossThatIsNotFinite) {
  expect_training_refused(model("addition.yaml"), prepare({"--train", "100", "--test", "5"}),
                          {"-D", "learning-rate=1e30"}, 3, "not finite");
}

TEST_P(BadInput, ImagesThatAreTruncatedLeaveTheOldDataset) {
  const auto dataset = prepare({"--train", "20"});
  const auto before = read_file(dataset);
  std::filesystem::resize_file(digits_ / "t10k-images-idx3-ubyte", 5000);
  expect_refusal(run({"prepare", "mnist-addition", "--mnist", digits_, "--output", dataset}, GetParam()), 2,
                 "t10k-images-idx3-ubyte: the file is truncated");
  EXPECT_EQ(read_file(dataset), before);
}

INSTANTIATE_TEST_SUITE_P(Ranks, BadInput, testing::Values(1, 2));

}  // namespace
}  // namespace deephinge::test
