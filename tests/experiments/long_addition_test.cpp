#include "deephinge/data/dataset.hpp"
#include "deephinge/data/hdf5.hpp"
#include "history.hpp"

namespace deephinge::test {
namespace {

class LongAddition : public AdditionFixture {
 protected:
  /// For each row of a prediction file whose value is near 1, its last argument by the others.
  std::map<std::vector<int>, int> chosen_in(const char* file, std::size_t arity) const {
    std::map<std::vector<int>, int> chosen;
    std::ifstream rows(scratch_ / "run" / file);
    for (std::vector<int> key(arity - 1); rows >> key[0];) {
      for (auto& argument : std::span(key).subspan(1)) rows >> argument;
      int last = 0;
      double value = 0;
      rows >> last >> value;
      EXPECT_NEAR(value, std::round(value), 1e-4);
      if (value > 0.5) chosen[key] = last;
    }
    return chosen;
  }
};

/// Half-trained, the network reads many digits wrongly; the rules must still add up what it reads.
TEST_F(LongAddition, RulesForceTheSumOfTheDigitsThatWereRead) {
  constexpr int kLength = 3;
  prepare({"--digits", "1", "--test", "0"});
  train("long-addition.yaml", "first", settings({"epochs=2", "batch=8", "gumbel=0"}));
  prepare({"--digits", std::to_string(kLength), "--train", "1", "--test", "20"});
  train("long-addition.yaml", "run", settings({"epochs=0", "start-from=" + (scratch_ / "first").string()}));

  const auto digits = chosen_in("DIGIT.txt", 2);
  const auto columns = data::Hdf5File::open(scratch_ / "data.h5", data::kDatasetFormat, 1)
                           .read<int>("/test/examples/Column/observations/arguments");
  const auto worth = [](int place) { return std::lround(std::pow(10, place)); };
  std::map<int, long> expected;
  for (auto column = columns.begin(); column != columns.end(); column += 4) {
    expected[column[0]] += worth(column[1]) * (digits.at({column[2]}) + digits.at({column[3]}));
  }
  std::map<int, long> found;
  for (const auto& [key, digit] : chosen_in("SUMDIGIT.txt", 3)) found[key[0]] += worth(key[1]) * digit;
  EXPECT_EQ(found.size(), 20);
  EXPECT_EQ(found, expected);
  EXPECT_THAT(found, testing::Contains(testing::Pair(testing::_, testing::Ge(worth(kLength)))));
}

TEST_F(LongAddition, IsLearnedFromSumsAlone) {
  prepare({"--digits", "2", "--test", "10"});
  EXPECT_EQ(train("long-addition.yaml", "run", settings({"epochs=12", "batch=4"}))["accuracy"], 1.0);
}

TEST_F(LongAddition, GroundRulesAndAtomsGrowLinearlyWithTheLength) {
  std::vector<std::array<long, 2>> sizes;
  for (const char* length : {"2", "3", "7"}) {
    prepare({"--digits", length, "--train", "1", "--test", "1"});
    const auto summary = train("long-addition.yaml", length, {"--epochs", "0"});
    auto& [rows, states] = sizes.emplace_back();
    for (const auto& rule : summary["rules"]) rows += rule["ground_rules"].get<long>();
    states = std::ranges::count(read_file(scratch_ / length / "STATE.txt"), '\n');
  }
  EXPECT_EQ(sizes[1][1] - sizes[0][1], 200);
  for (const int kind : {0, 1}) EXPECT_EQ(sizes[2][kind] - sizes[1][kind], 4 * (sizes[1][kind] - sizes[0][kind]));
}

}  // namespace
}  // namespace deephinge::test
