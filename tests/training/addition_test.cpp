#include "support/addition.hpp"

#include <map>
#include <set>

#include "deephinge/data/dataset.hpp"
#include "deephinge/data/hdf5.hpp"

namespace deephinge::test {
namespace {

class Addition : public AdditionFixture {
 protected:
  using Reading = std::array<double, 10>;

  data::Hdf5File dataset() const { return data::Hdf5File::open(scratch_ / "data.h5", data::kDatasetFormat, 1); }

  std::map<int, Reading> neural_in(const char* folder) const {
    std::map<int, Reading> readings;
    std::ifstream file(scratch_ / folder / "NEURAL.txt");
    for (int image = 0, digit = 0; file >> image >> digit;) file >> readings[image][digit];
    return readings;
  }

  std::map<int, Reading> local_in(const std::string& split) const {
    const auto arguments = dataset().read<int>(split + "/examples/Local/observations/arguments");
    const auto values = dataset().read<double>(split + "/examples/Local/observations/values");
    std::map<int, Reading> readings;
    for (std::size_t row = 0; row < values.size(); ++row) {
      readings[arguments[2 * row]][arguments[2 * row + 1]] = values[row];
    }
    return readings;
  }
};

/// The nearest point whose entries are not negative and sum to 1, by bisection on the shift.
std::vector<double> nearest_distribution(std::vector<double> point) {
  double low = -1;
  double high = 1;
  for (int step = 0; step < 60; ++step) {
    double total = 0;
    for (const double value : point) total += std::max(0.0, value - (low + high) / 2);
    (total > 1 ? low : high) = (low + high) / 2;
  }
  for (auto& value : point) value = std::max(0.0, value - low);
  return point;
}

TEST_F(Addition, IsLearnedFromSumsAloneWithEachLoss) {
  prepare();
  for (const char* loss : {"energy", "structured-perceptron"}) {
    const auto summary = train("addition.yaml", loss, {"--loss", loss, "--epochs", "12", "--batch", "16"});
    EXPECT_EQ(summary["status"], "optimal");
    EXPECT_GE(summary["accuracy"], 0.99);
    EXPECT_GE(summary["metrics"]["Digit"]["categorical"]["accuracy"], 0.99);
    EXPECT_THAT(last_.err, testing::ContainsRegex("training 100%: .*loss .*examples/s.* left\n"));
  }
}

TEST_F(Addition, OfRealMnistIsRightInNearlyAllSumsAfterThreeEpochs) {
  digits_ = shared_folder() / "data/mnist";
  if (!std::filesystem::exists(digits_)) GTEST_SKIP() << "MNIST is not here";
  prepare();
  EXPECT_GE(train("addition.yaml", "run", {"--epochs", "3"}, 2)["accuracy"], 0.975);
}

TEST_F(Addition, TrainedModelGivesTheSamePredictionsWhenLoadedOnTwoRanks) {
  prepare({"--noise", "0.25", "--train", "40", "--test", "31"});
  const auto trained = train("noisy-addition.yaml", "run", {"--epochs", "2"});
  ASSERT_EQ(run({"infer", scratch_ / "run", "--output", scratch_ / "again"}, 2).code, 0);
  for (const char* key : {"parameters_hash", "energy", "accuracy", "rule_weights"}) {
    EXPECT_EQ(summary_in(scratch_ / "again")[key], trained[key]);
  }
  for (const char* file : {"SUM.txt", "DIGIT.txt", "NEURAL.txt"}) {
    EXPECT_EQ(read_file(scratch_ / "again" / file), read_file(scratch_ / "run" / file));
  }
}

TEST_F(Addition, InferenceThatStartsFromARunHasItsWeights) {
  const auto dataset = prepare({"--noise", "0.25", "--train", "40", "--test", "5"});
  const auto trained = train("noisy-addition.yaml", "run", {"--epochs", "2"});
  const Words start{"-D", "start-from=" + (scratch_ / "run").string(), "--output", scratch_ / "again"};
  ASSERT_EQ(run(Words{"infer", model("noisy-addition.yaml"), "--data", dataset} + start).code, 0);
  EXPECT_EQ(summary_in(scratch_ / "again")["rule_weights"], trained["rule_weights"]);
}

TEST_F(Addition, DatasetKeepsImagesApartAndDigitLabelsFromTraining) {
  prepare({"--train", "700", "--validation", "20"});
  std::set<int> ids;
  std::map<int, std::string> split_of_image;
  for (const std::string split : {"/train", "/validation", "/test"}) {
    EXPECT_EQ(dataset().has(split + "/examples/Digit/truth"), split == "/test");
    for (const int id : dataset().read<int>(split + "/examples/Neural/entities/arguments")) {
      EXPECT_TRUE(ids.insert(id).second);
      EXPECT_EQ(id % 800 >= 600, split == "/test");
      EXPECT_EQ(split_of_image.try_emplace(id % 800, split).first->second, split);
    }
  }
  EXPECT_EQ(ids.size(), 2 * (700 + 20 + 100));
}

TEST_F(Addition, MapEnergyWithLocalHasItsClosedForm) {
  prepare({"--noise", "0.5", "--train", "20", "--test", "25"});
  const auto summary = train("noisy-addition.yaml", "run", {"--epochs", "3"});
  double distance = 0;
  auto local = local_in("/test");
  for (const auto& [image, neural] : neural_in("run")) {
    for (int digit = 0; digit < 10; ++digit) distance += std::pow(neural[digit] - local[image][digit], 2);
  }
  const auto weights = summary["rule_weights"].get<std::array<double, 2>>();
  EXPECT_NEAR(weights[0] + weights[1], 1, 1e-12);
  EXPECT_NEAR(summary["energy"], weights[0] * weights[1] * distance, 1e-5);
}

/// With the sum known, one digit's distribution is the other's reversed, so the latent state is one projection.
TEST_F(Addition, OneMirrorDescentStepIsThatOfTheFormula) {
  constexpr int kExamples = 12;
  prepare({"--noise", "0.5", "--train", std::to_string(kExamples), "--test", "1"});
  const auto learned =
      train("noisy-addition.yaml", "run",
            {"--loss", "energy", "--epochs", "1", "--batch", "0", "-D", "freeze-network=true", "-D", "tolerance=1e-10",
             "-D", "weights.rate=0.5", "-D", "weights.barrier=0.2"})["rule_weights"];
  ASSERT_EQ(run({"infer", scratch_ / "run", "--split", "train", "--output", scratch_ / "seen"}).code, 0);
  std::array readers{neural_in("seen"), local_in("/train")};
  const auto sums = dataset().read<int>("/train/examples/Sum/truth/arguments");
  const auto holds = dataset().read<double>("/train/examples/Sum/truth/values");

  std::array<double, 2> potentials{};
  for (std::size_t row = 0; row < holds.size(); ++row) {
    if (holds[row] == 0) continue;
    const int left = sums[3 * row];
    const int right = sums[3 * row + 1];
    const int sum = sums[3 * row + 2];
    const int least = std::max(0, sum - 9);
    std::vector<double> mean(std::min(sum, 9) - least + 1);
    for (int i = 0; i < std::ssize(mean); ++i) {
      for (auto& reader : readers) mean[i] += (reader[left][least + i] + reader[right][sum - least - i]) / 4;
    }
    std::map<int, Reading> state;
    for (int digit = least; const double value : nearest_distribution(mean)) {
      state[left][digit] = state[right][sum - digit] = value;
      ++digit;
    }
    for (const int rule : {0, 1}) {
      for (const auto& [image, digits] : state) {
        for (int digit = 0; digit < 10; ++digit) {
          potentials[rule] += std::pow(readers[rule][image][digit] - digits[digit], 2) / kExamples;
        }
      }
    }
  }
  const auto factor = [&](int rule) { return 0.5 * std::exp(-0.5 * (potentials[rule] - 0.2 / 0.5)); };
  EXPECT_NEAR(learned[0], factor(0) / (factor(0) + factor(1)), 1e-6);
}

}  // namespace
}  // namespace deephinge::test
