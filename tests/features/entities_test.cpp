#include "problem.hpp"

namespace deephinge::test {
namespace {

using data::Partition;
using data::Split;
using testing::ElementsAre;
using testing::HasSubstr;

class Entities : public Problem {
 protected:
  static constexpr PredicateId kKind{1};

  Entities() { scratch_.write("f.csv", "0,10\n1,11\n7,17\n5,15\n"); }

  void declare_joined(const std::string& kind) {
    declare("features: f.csv", "", "  Kind/2: {" + kind + "}\nrules: ['1: Seen(I, C) = Kind(I, C)']");
  }

  static void add(data::Table& table, int id, int label, double value) {
    table.add(std::array{data::Constant{id}, data::Constant{label}}, value);
  }
};

TEST_F(Entities, AreTheListedTargetsInTheOrderOfTheFeatures) {
  declare("features: f.csv, targets: [[5, 1], [7, 0], [5, 0], [7, 1]]");
  EXPECT_TRUE(open().shared(Split::train).at(kSeen, Partition::targets).empty());
  EXPECT_THAT(entities(), ElementsAre("7", "5"));
  EXPECT_EQ(rows(), (Rows{{17}, {15}}));
}

TEST_F(Entities, NeedFeaturesAndEachClassOnce) {
  for (const auto& [targets, message] : {std::pair("[5, 0]", "Seen's entity '5' has 1 of its 2 classes"),
                                         {"[5, 0], [5, 0]", "Seen('5', '0') is listed twice"},
                                         {"[5, 0], [5, 2]", "Seen('5', '2') must be a class from 0 to 1"},
                                         {"[5, cat]", "must be a class from 0 to 1"},
                                         {"[9, 0], [9, 1]", "Seen's entity '9' has no features in"}}) {
    declare(fmt::format("features: f.csv, targets: [{}]", targets));
    EXPECT_THAT(refusal(), testing::AllOf(HasSubstr("model.yaml:4:"), HasSubstr(message)));
  }
}

TEST_F(Entities, AreOtherwiseThoseThatRulesJoinWithThePhasesFacts) {
  declare_joined("targets: {learn: [[5, 0], [5, 1]], infer: [[7, 0], [7, 1], [9, 0]]}");
  open();
  EXPECT_THAT(entities(), ElementsAre("5")) << "the classes 0 and 1 are also ids, but not in that argument";
  EXPECT_THAT(warnings_, testing::IsEmpty());
  EXPECT_THAT(entities(Split::test), ElementsAre("7"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("Seen's entity '9' has no features")));
  declare_joined("targets: [[five, 0]]");
  EXPECT_THAT(refusal(), HasSubstr("Seen's entity 'five' has no features"));
}

TEST_F(Entities, IncludeThoseWithTruthButNotThoseObserved) {
  declare("features: f.csv, truth: [[7, 1], [5, 0]], observations: [[5, 0]]");
  open();
  EXPECT_THAT(entities(), ElementsAre("7"));
}

TEST_F(Entities, TakeEachPhasesOwnFeatures) {
  scratch_.write("test.csv", "0,20\n");
  declare("features: {all: f.csv, infer: test.csv}");
  open();
  EXPECT_EQ(rows(Split::validation).size(), 4);
  EXPECT_EQ(rows(Split::test), (Rows{{20}}));
}

TEST_F(Entities, OfASharedNetworkNeedOneShape) {
  scratch_.write("wide.csv", "0,1,2\n");
  declare("features: f.csv", "", "  Heard/2: {type: DeepPredicate, network: net, classes: 2, features: wide.csv}");
  EXPECT_THAT(refusal(), HasSubstr("takes 1 features, but Heard has 2"));
}

TEST_F(Entities, ComeFromGivenDataOnTopOfTheListed) {
  declare_joined("targets: [[0, 0]]");
  project::GivenData given;
  add(given[Split::validation].facts.emplace(config_.schema).at(kKind, Partition::targets), 2, 0, 1);
  given[Split::validation].features[kSeen] = std::make_shared<data::EntityFeatures>(
      data::EntityFeatures{data::row_numbers(3), {.shape = {1}, .values = {30, 31, 32}}, "the array"});
  auto& source = open(given);
  EXPECT_TRUE(source.has(Split::validation));
  EXPECT_EQ(rows(Split::validation), (Rows{{30}, {32}}));
  EXPECT_EQ(rows(Split::train), (Rows{{10}}));
  EXPECT_EQ(source.locate(Split::validation, kKind, Partition::targets, 0).text(), "targets of Kind, row 0");
  EXPECT_EQ(source.locate(Split::validation, kKind, Partition::targets, 1).line, 5);
}

TEST_F(Entities, AreCheckedWhenGivenAsWhenListed) {
  declare_joined("truth: [[0, 0]]");
  project::GivenData given;
  auto& truth = given[Split::train].facts.emplace(config_.schema).at(kKind, Partition::truth);
  add(truth, 0, 0, NAN);
  EXPECT_THAT(refusal(given), HasSubstr("truth of Kind, row 0: Kind('0', '0') needs a value from 0 to 1"));
  truth.values[0] = 1;
  EXPECT_THAT(refusal(given), HasSubstr("is also given at truth of Kind, row 0"));
  given[Split::train].features[kSeen] = std::make_shared<data::EntityFeatures>(
      data::EntityFeatures{data::row_numbers(2), {.shape = {1}, .values = {1, INFINITY}}, "the array"});
  EXPECT_THAT(refusal(given), HasSubstr("the array: feature 0 of Seen's entity '1' is inf"));
}

}  // namespace
}  // namespace deephinge::test
