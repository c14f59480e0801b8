// What PSL's users complain of: answers that vary, hard rules that break in silence, and errors that name nothing.
#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

const std::string kCueModel = R"(
rules: ["1: Cue(X) -> Lit(X) ^2"]
predicates:
  Cue/1: {observations: [cue.tsv]}
  Lit/1: {targets: [lit.tsv], observations: [seen.tsv]}
)";

class Complaint : public PslProject {
 protected:
  Ended run_cues(const std::string& cue, const std::string& lit, const std::string& seen = "z\t1\n") {
    scratch.write("cue.tsv", cue);
    scratch.write("lit.tsv", lit);
    scratch.write("seen.tsv", seen);
    return run_model(kCueModel);
  }

  void expect_same_bytes_on_any_layout() {
    std::string first;
    for (const auto& [ranks, threads] : {std::pair(1, "1"), {1, "2"}, {2, "1"}}) {
      ASSERT_TRUE(ends(
          run({"--config", model, "--learn", "--infer", "--output", output, "--threads", threads, "-D", "epochs=2"},
              ranks),
          0));
      const auto bytes =
          read_file(output / "learned.psl") + summary_in(output)["energy"].dump() + read_file(output / "VOTES.txt");
      if (first.empty()) first = bytes;
      EXPECT_TRUE(bytes == first) << ranks << " ranks of " << threads << " threads";
    }
  }
};

TEST_F(Complaint, ManyComponentsGiveTheSameBytesOnAnyThreadsAndRanks) {
  write_households(400, 5);
  expect_same_bytes_on_any_layout();
}

TEST_F(Complaint, OneLargeComponentGivesTheSameBytesOnAnyThreadsAndRanks) {
  write_households(1, 10'000);
  expect_same_bytes_on_any_layout();
}

TEST_F(Complaint, HardRulesHoldAgainstAHeavyWeight) {
  ASSERT_TRUE(ends(run_model(R"(
rules: ["10000: Lit(X) = 1 ^2", "Lit(+X) <= 1 ."]
predicates: {Lit/1: {targets: [[a], [b]]}})"),
                   0));
  EXPECT_EQ(read_file(output / "LIT.txt"), "a\t0.5\nb\t0.5\n");
}

TEST_F(Complaint, HardRulesInConflictFailTheRunAndAreNamed) {
  const auto ended = run_model(R"(
rules: ["Lit(X) >= 0.6 .", "Lit('a') + Lit('b') <= 1 ."]
predicates: {Lit/1: {targets: [[a], [b], [c]]}})");
  EXPECT_TRUE(ends(ended, 3, {"model.yaml:2", "Lit('a') >= 0.6", "Lit('b') >= 0.6", "Lit('a') + Lit('b') <= 1"}));
  EXPECT_THAT(ended.err, Not(HasSubstr("Lit('c')")));
  EXPECT_FALSE(std::filesystem::exists(output / "LIT.txt"));
}

TEST_F(Complaint, AHardRuleThatNoTargetCanMendIsNamed) {
  const std::string data = "\npredicates: {Lit/1: {targets: [[a]], observations: [[b, 0.2]]}}";
  EXPECT_TRUE(ends(run_model("rules: ['Lit(X) >= 0.5 .']" + data), 0, {"warning", "Lit('b') >= 0.5"}));
  EXPECT_TRUE(
      ends(run_model("rules: [\"Lit('a') - Lit(X) >= 0.5 .\"]" + data), 0, {"warning", "Lit('a') - Lit('a') >= 0.5"}));
}

TEST_F(Complaint, AWeightedRuleWhoseTargetsCancelCostsItsConstantOnce) {
  ASSERT_TRUE(ends(run_model("rules: ['2: Lit(X) - Lit(Y) >= 0.25']\npredicates: {Lit/1: {targets: [[a]]}}"), 0));
  EXPECT_EQ(summary_in(output)["energy"], 0.5);
}

TEST_F(Complaint, AGroundingPastTheMemoryLimitIsRefusedWithItsRuleAndSize) {
  std::string rows;
  for (int item = 0; item < 5000; ++item) rows += fmt::format("{}\n", item);
  scratch.write("lit.tsv", rows);
  EXPECT_TRUE(ends(run_model("rules: ['1: Lit(X) & Lit(Y) -> !Lit(Z)']\npredicates: {Lit/1: {targets: [lit.tsv]}}"), 2,
                   {"model.yaml:1", "Lit(X) & Lit(Y)", "e+11 rows", "memory limit"}));
}

TEST_F(Complaint, ABadRowNamesFileLineAndPredicate) {
  EXPECT_TRUE(ends(run_cues("a\t0.5\nb\t1.5\n", "a\nb\n"), 2, {"cue.tsv:2", "Cue", "1.5"}));
  EXPECT_TRUE(ends(run_cues("a\t0.5\n\nb\tc\t0.5\n", "a\nb\n"), 2, {"cue.tsv:3", "Cue"}));
}

TEST_F(Complaint, AnAtomBothObservedAndTargetNamesBothPlaces) {
  EXPECT_TRUE(ends(run_cues("a\t0.5\n", "a\nb\n", "y\t0\nz\t1\nb\t1\n"), 2, {"Lit('b')", "lit.tsv:2", "seen.tsv:3"}));
}

TEST_F(Complaint, AMissingTargetNamesTheAtomAndItsRule) {
  EXPECT_TRUE(ends(run_cues("a\t0.5\nb\t0.5\n", "a\n"), 2, {"Lit('b')", "model.yaml:2", "Cue(X) -> Lit(X)"}));
}

TEST_F(Complaint, AMisspeltPredicateGetsASuggestion) {
  EXPECT_TRUE(ends(run_model("rules: ['1: !Frends(X)']\npredicates: {Friends/1: {targets: [[a]]}}"), 2,
                   {"model.yaml:1", "Frends", "did you mean 'Friends'"}));
}

TEST_F(Complaint, AJavaFunctionPredicateIsRefusedByName) {
  EXPECT_TRUE(ends(run_model("predicates: {Near/2: {function: org.example.Near}}"), 2, {"Near", "Java"}));
}

TEST_F(Complaint, FilesAsPeopleSaveThemGiveTheCleanResult) {
  for (const char* cue : {"\uFEFFa\tx\t0.5\r\n\r\nb\tx\t0.25  \r\n", "item,kind,value\na,x,0.5\nb,x,0.25\n",
                          "a;x;0,5\nb;x;0,25\n", "a x 0.5\nb x 0.25"}) {
    scratch.write("pairs.tsv", cue);
    ASSERT_TRUE(ends(run_model(R"(
rules: ["1: Cue(X, K) = Lit(X) ^2"]
predicates: {Cue/2: {observations: [pairs.tsv]}, Lit/1: {targets: [[a], [b]]}})"),
                     0));
    EXPECT_EQ(read_file(output / "LIT.txt"), "a\t0.5\nb\t0.25\n") << cue;
  }
}

}  // namespace
}  // namespace deephinge::test
