// Weight learning and the phases of a config, under PSL's names and defaults.
#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

class Learning : public PslProject {
 protected:
  Ended learn(const Words& options, int ranks = 1) const {
    Words arguments{"--config", source_folder() / "tests/psl/learning.json", "--output", output, "--learn"};
    for (const auto& option : options) arguments = arguments + Words{"-D", option};
    return run(arguments, ranks);
  }

  std::vector<double> weights() const { return summary_in(output)["rule_weights"]; }

  std::vector<double> learned(const Words& options, int ranks = 1) const {
    EXPECT_TRUE(ends(learn(options, ranks), 0));
    return weights();
  }

  double error() const { return summary_in(output)["metrics"]["Lit"]["continuous"]["mse"]; }
  int steps() const { return summary_in(output)["training"]["steps"]; }
};

TEST_F(Learning, ReachesTheWeightsThatPslLearned) {
  const std::string energy =
      "runtime.learn.method=org.linqs.psl.application.learning.weight.gradient.optimalvalue.Energy";
  const Words weak{"gradientdescent.negativelogregularization=0.05",
                   "gradientdescent.negativeentropyregularization=0.1", "gradientdescent.numsteps=10",
                   "gradientdescent.runfulliterations=true"};
  const Words quick = weak + Words{"gradientdescent.stepsize=0.5"};
  // Recorded from PSL 2.4.0, with its solver's tolerances at 1e-8 and 1e-7.
  const std::pair<Words, std::vector<double>> recorded[] = {
      {{}, {0.35348153, 0.3290931, 0.31742534}},
      {{energy}, {0.3482825, 0.33722898, 0.31448847}},
      {{"gradientdescent.movementtolerance=5e-3"}, {0.35160157, 0.3281269, 0.32027152}},
      {quick, {0.6151039, 0.23870032, 0.14619581}},
      {quick + Words{energy}, {0.65855265, 0.29170638, 0.049741004}},
      {quick + Words{"gradientdescent.l2regularization=0.5", "gradientdescent.scalestepsize=false",
                     "gradientdescent.maxgradientmagnitude=0.2"},
       {0.5400425, 0.28930765, 0.17064984}},
      {weak + Words{"gradientdescent.extension=PROJECTED_GRADIENT"}, {0.57059294, 0.28084293, 0.14856412}},
      {weak + Words{"gradientdescent.extension=NONE"}, {0.8175759, 0.36678252, 0.12114323}},
      {{"runtime.learn.method=GridSearch", "gridsearch.weights=0.1:1:7"}, {7, 0.1, 1}}};
  for (const auto& [options, theirs] : recorded) {
    EXPECT_THAT(learned(options + Words{"tolerance=1e-9"}), Pointwise(DoubleNear(1e-5), theirs))
        << testing::PrintToString(options);
  }
}

TEST_F(Learning, ARandomSearchOfASmallGridTriesEachPointOnce) {
  EXPECT_THAT(learned({"runtime.learn.method=RandomGridSearch", "gridsearch.weights=0.1:1:7"}), ElementsAre(7, 0.1, 1));
  EXPECT_EQ(steps(), 27);
}

TEST_F(Learning, TheGuidedSearchImprovesOnItsSeeds) {
  const Words guided{"runtime.learn.method=GuidedRandomGridSearch", "guidedrandomgridsearch.seedlocations=2"};
  learned(guided + Words{"guidedrandomgridsearch.explorelocations=0"});
  EXPECT_EQ(steps(), 2);
  const double seeds_alone = error();
  learned(guided);
  EXPECT_THAT(steps(), AllOf(testing::Gt(4), testing::Le(2 + 2 * 6)));
  EXPECT_LT(error(), seeds_alone);
  learned(guided + Words{"randomgridsearch.maxlocations=4"});
  EXPECT_EQ(steps(), 4);
}

TEST_F(Learning, TheContinuousSearchDependsOnTheSeedAloneAndBeatsTheWrittenWeights) {
  learned({"runtime.learn.method=Energy", "weights.frozen=true"});
  const double written = error();
  const Words search{"runtime.learn.method=ContinuousRandomGridSearch", "continuousrandomgridsearch.maxlocations=60"};
  const auto simplex = learned(search);
  EXPECT_NEAR(simplex[0] + simplex[1] + simplex[2], 1, 1e-12);
  EXPECT_LT(error(), written);
  EXPECT_EQ(learned(search, 2), simplex);
  EXPECT_NE(learned(search + Words{"random.seed=-5"}), simplex);
  const auto sphere = learned(search + Words{"search.dirichlet=false"});
  EXPECT_NEAR(std::hypot(sphere[0], sphere[1], sphere[2]), 1, 1e-12);
}

TEST_F(Learning, WhatCannotBeSearchedIsRefused) {
  EXPECT_TRUE(ends(learn({"runtime.learn.method=Hyperband"}), 2, {"'Hyperband' is not supported", "GridSearch"}));
  std::string values = "0";
  for (int value = 1; value <= 100; ++value) values += fmt::format(":{}", value);
  EXPECT_TRUE(ends(learn({"search=grid", "gridsearch.weights=" + values}), 2, {"1.03e+06 points", "RandomGridSearch"}));
  EXPECT_TRUE(ends(
      run_model("rules: ['1: !A(X)']\npredicates: {A/1: {targets: [[a]], truth: [[a]]}}", {"--learn", "GridSearch"}), 2,
      {"needs an evaluation"}));
}

TEST_F(Learning, TheOlderFormatWritesLearnedRulesThatCanBeRunInTurn) {
  const auto rules = scratch.write("m.psl", "// A comment\n3: Cue(X) -> Lit(X) ^2\n1: !Lit(X) ^2\nLit(+X) <= 1.5 .\n");
  scratch.write("cue.tsv", "a\t0.9\nb\t0.4\n");
  scratch.write("lit.tsv", "a\t1\nb\t0\n");
  const auto data = scratch.write("m.data",
                                  "predicates: {Cue/1: closed, Lit/1: open}\nobservations: {Cue: cue.tsv}\n"
                                  "targets: {Lit: lit.tsv}\ntruth: {Lit: lit.tsv}\n");
  ASSERT_TRUE(ends(run({"--model", rules, "--data", data, "--learn"}), 0));
  const auto lines = lines_of(read_file(scratch / "m-learned.psl"));
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[2], "Lit(+X) <= 1.5 .");
  const auto ended = run({"--model", scratch / "m-learned.psl", "--data", data, "--infer", "--output", output, "--eval",
                          "DiscreteEvaluator"});
  ASSERT_TRUE(ends(ended, 0, {"accuracy"}));
  // The minimum of w (0.9 − y)² + (1 − w) y².
  EXPECT_NEAR(values_in(output / "LIT.txt")["a"], 0.9 * std::stod(lines[0]), 1e-6);
}

const std::string kPhasedModel = R"(
options: {weights.frozen: true}
rules: ["1: Lit(X) = 0.2 ^2"]
learn: {rules: ["1: Lit(X) = 0.4 ^2"]}
infer: {rules: ["1: Lit(X) = 0.9 ^2"]}
predicates: {Lit/1: {targets: [[a]], truth: [[a]]}}
)";

TEST_F(Learning, InferenceTakesTheLearnedRulesUnlessTheyAreCleared) {
  for (const auto& [option, mean] : {std::pair("runtime.learn=true", 0.5),
                                     {"runtime.learn=false", 0.55},
                                     {"runtime.inference.clearrules=true", 0.9}}) {
    ASSERT_TRUE(ends(run_model(kPhasedModel, {"-D", option}), 0));
    EXPECT_NEAR(values_in(output / "LIT.txt")["a"], mean, 1e-6) << option;
  }
}

TEST_F(Learning, ValidationChoosesTheWeightsOnlyOnRequest) {
  // Training raises the first weight, and so Lit; validation wants Lit low, and so likes the first step best.
  const std::string yaml = R"(
options: {weights.entropy: 0, weights.barrier: 0, weights.settled: 0, weights.rate: 1}
rules: ["1: Lit(X) = 1 ^2", "1: Lit(X) = 0 ^2"]
predicates:
  Lit/1: {targets: [[a]], truth: {learn: [[a, 1]], validation: [[a, 0]]}, evaluations: [ContinuousEvaluator]}
)";
  const auto first_weight = [&](const Words& options) {
    EXPECT_TRUE(ends(run_model(yaml, options), 0));
    return weights().front();
  };
  const double after_one_step = first_weight({"-D", "epochs=1"});
  EXPECT_GT(first_weight({"-D", "epochs=5"}), after_one_step + 0.01);
  EXPECT_EQ(first_weight({"-D", "epochs=5", "-D", "gradientdescent.savevalidationweights=true"}), after_one_step);
}

TEST_F(Learning, WeightsThatAreAllZeroCountAsOne) {
  ASSERT_TRUE(
      ends(run_model("rules: ['0: Lit(X) = 0.2 ^2', '0: Lit(X) = 0.6 ^2']\npredicates: {Lit/1: {targets: [[a]]}}"), 0,
           {"every weight is 0"}));
  EXPECT_NEAR(values_in(output / "LIT.txt")["a"], 0.4, 1e-6);
}

}  // namespace
}  // namespace deephinge::test
