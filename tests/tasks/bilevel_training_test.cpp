#include <gmock/gmock.h>

#include "deephinge/datasets/mnist_addition.hpp"
#include "support/digits.hpp"
#include "task_data.hpp"

namespace deephinge::test {
namespace {

TEST(BilevelTraining, LearnsTheSameBitsOnOneAndTwoRanks) {
  const Scratch scratch;
  datasets::prepare_mnist_addition(datasets::read_mnist(write_digits(scratch)), {.train = 64, .test = 4, .noise = 0.2},
                                   scratch / "data.h5");
  const std::string model = "mnist-addition/noisy-addition.yaml";
  for (const char* loss : {"squared-error", "binary-cross-entropy"}) {
    const Words settings{"--loss", loss, "--epochs", "2", "-D", "block=8"};
    const auto alone = train_task(scratch, model, settings);
    // Local is right four times in five, and the network has hardly started.
    EXPECT_LT(alone["rule_weights"][0], alone["rule_weights"][1]);
    EXPECT_EQ(alone["parameters_hash"], train_task(scratch, model, settings, 2)["parameters_hash"]);
  }
}

TEST(BilevelTraining, SaysThatLinearRulesNeedALargePerturbation) {
  const Scratch scratch;
  const auto model = scratch.write("model.yaml", R"yaml(
rules: ["2: Hint(X) -> Answer(X)", "1: !Answer(X)"]
predicates:
  Hint/1: {observations: [[a], [b]]}
  Answer/1: {targets: [[a], [b]], truth: [[a, 0], [b, 0]]}
training: {loss: squared-error, epochs: 50, batch: 0}
)yaml");
  const Words train{"train", model, "--output", scratch / "run", "--overwrite"};
  EXPECT_THAT(run(train).err, testing::HasSubstr("set perturbation"));
  EXPECT_THAT(run(train + Words{"-D", "perturbation=3"}).err, testing::Not(testing::HasSubstr("set perturbation")));
  const auto weights = summary_in(scratch / "run")["rule_weights"];
  EXPECT_LT(weights[0], weights[1]);
}

}  // namespace
}  // namespace deephinge::test
