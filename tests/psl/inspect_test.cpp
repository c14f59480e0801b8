// check, explain and import.
#include "psl/runs.hpp"
#include "support/digits.hpp"

namespace deephinge::test {
namespace {

using testing::ContainsRegex;

// Lit('a') would be 0.72, but is held at 0.5. There the first rule pulls with 2 · 2 · 0.4 = 1.6, the prior with
// 2 · 0.5 · 0.5 = 0.5, and so the hard rule with 1.1.
const std::string kHeldModel = R"yaml(
rules:
  - "2: Cue(X) -> Lit(X) ^2"
  - "0.5: !Lit(X) ^2"
  - "Lit(X) + Cap(X) <= 1 ."
  - "1: Lit('a') -> Lit('it\\'s')"
predicates:
  Cue/1: {observations: [cue.tsv]}
  Cap/1: {observations: [[a, 0.5]]}
  Lit/1: {targets: [[a], ["it's"]]}
)yaml";

class Inspection : public PslProject {
 protected:
  Inspection() { scratch.write("cue.tsv", "a\t0.9\nit's\t0.9\n"); }

  /// A small dataset of additions, and a model of them with a class prior and a network of one layer.
  Words write_additions() {
    EXPECT_TRUE(ends(run({"prepare", "mnist-addition", "--mnist", write_digits(scratch, 80, 20), "--output",
                          scratch / "additions.h5"}),
                     0));
    scratch.write("model.yaml", R"(
rules:
  - "1: Neural(I, X) = Digit(I, X) ^2"
  - "Digit(I, +X) = 1 ."
  - "Sum(A, B, +Z) = 1 ."
  - "Sum(A, B, Z) & Plus(X, Y, Z) & Digit(A, X) -> Digit(B, Y) ."
  - "3: Neural(+I, '0') <= 0 ^2"
predicates:
  Neural/2: {type: DeepPredicate, network: reader, classes: 10}
  Digit/2: {evaluations: [CategoricalEvaluator]}
  Sum/3: {}
  Plus/3: {}
networks: {reader: {layers: [{dense: 10}, softmax]}}
training: {epochs: 1, batch: 8, weights.frozen: true}
)");
    return {model, "--data", scratch / "additions.h5"};
  }

  void expect_same_results(const std::filesystem::path& other, const std::string& file) const {
    const auto values = values_in(other / file);
    ASSERT_EQ(values.size(), values_in(output / file).size());
    for (const auto& [atom, value] : values_in(output / file)) ASSERT_NEAR(values.at(atom), value, 1e-4) << atom;
    const auto ours = summary_in(output);
    const auto theirs = summary_in(other);
    EXPECT_NEAR(theirs["energy"], ours["energy"], 1e-4 * ours["energy"].get<double>());
    EXPECT_EQ(theirs["accuracy"], ours["accuracy"]);
    for (std::size_t rule = 0; rule < ours["rule_weights"].size(); ++rule) {
      EXPECT_NEAR(theirs["rule_weights"][rule], ours["rule_weights"][rule], 1e-5);
    }
  }

  const std::filesystem::path dataset = scratch / "imported.h5";
};

TEST_F(Inspection, CheckCountsEachRulesGroundRulesInEachPhase) {
  scratch.write("model.yaml", R"(
rules: ["1: Lit(X) & Lit(Y) & (X != Y) -> !Lit(X) ^2"]
infer: {rules: ["Lit(+X) = 1 ."]}
predicates: {Lit/1: {targets: {all: [[a], [b]], infer: [[c]]}, truth: {learn: [[a]]}}}
)");
  const auto ended = run({"check", model});
  ASSERT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out,
              ContainsRegex("learn: 2 ground rules, 2 targets, 1 independent example\n +2  1: Lit.*"
                            "infer: 7 ground rules, 3 targets.*\n +6  1: Lit.*\n +1  Lit\\(\\+X\\) = 1 \\."));
}

TEST_F(Inspection, CheckFindsAFaultInALaterPhase) {
  scratch.write("model.yaml", R"yaml(
rules: ["1: Cue(X) -> Lit(X)"]
predicates: {Cue/1: {observations: {learn: [[a]], infer: [[b]]}}, Lit/1: {targets: [[a]], truth: [[a]]}}
)yaml");
  EXPECT_TRUE(ends(run({"check", model}), 2, {"Lit('b')"}));
}

TEST_F(Inspection, CheckNeedsNoPythonForAPythonModel) {
  auto arguments = write_additions();
  arguments[0] = scratch.write("python.yaml", R"(
rules: ["1: Neural(I, X) = Digit(I, X) ^2"]
predicates:
  Neural/2: {type: DeepPredicate, options: {model-path: "absent.py::Reader", class-size: 10}}
  Digit/2: {}
)");
  const auto ended = run(Words{"check"} + arguments);
  ASSERT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out, AllOf(HasSubstr("learn: 800 ground rules"), HasSubstr("infer: 200 ground rules")));
}

TEST_F(Inspection, ExplainListsTheForcesEachWayWithEveryAtomsValue) {
  ASSERT_TRUE(ends(run_model(kHeldModel), 0));
  const auto ended = run({"explain", output, "lit(a)"});
  ASSERT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out, ContainsRegex("^Lit\\('a'\\) = 0.5000, inferred\n.*"
                                       "Pushed up by 1 ground rule, with force 1.6:\n"
                                       " +1.6  2: Cue\\('a'\\) -> Lit\\('a'\\) \\^2 .*model.yaml:3.*"
                                       "Cue\\('a'\\) = 0.9000, observed.*"
                                       "Pushed down by 2 ground rules, with force 1.6:\n"
                                       " +1.1  Lit\\('a'\\) \\+ Cap\\('a'\\) <= 1 \\..*"
                                       " +0.5  0.5: !Lit\\('a'\\) \\^2.*Without force: 1 ground rule"));
  EXPECT_EQ(run({"explain", model, "Lit('a')"}).out, ended.out);
  EXPECT_EQ(run({"explain", output, "Lit('a')"}, 2).out, ended.out);
  EXPECT_THAT(run({"explain", output, "Lit('a')", "--top", "1"}).out,
              AllOf(HasSubstr("and 1 more"), Not(HasSubstr("!Lit"))));
  EXPECT_THAT(run({"explain", output, "Lit('it\\'s')"}).out, HasSubstr("= 0.7200, inferred"));
  EXPECT_THAT(run({"explain", output, "Cue(a)"}).out, HasSubstr("Cue('a') = 0.9000, observed"));
}

TEST_F(Inspection, ExplainSaysWhatIsWrongWithAnAtom) {
  scratch.write("model.yaml", kHeldModel);
  for (const auto& [atom, message] : {std::pair("Lot(a)", "did you mean 'Lit'"),
                                      {"Lit(its)", "did you mean Lit('it\\'s')"},
                                      {"Lit(a, b)", "takes 1 argument"},
                                      {"Lit('a)", "is not an atom"},
                                      {"Lit", "is not an atom"}}) {
    EXPECT_TRUE(ends(run({"explain", model, atom}), 2, {message}));
  }
}

TEST_F(Inspection, ExplainRefusesARunWhoseDataHasChanged) {
  ASSERT_TRUE(ends(run_model(kHeldModel), 0));
  scratch.write("cue.tsv", "a\t0.8\nit's\t0.9\n");
  EXPECT_TRUE(ends(run({"explain", output, "Lit(a)"}), 2, {"has changed since this run"}));

  // Here the energy is 0 both before and after.
  ASSERT_TRUE(ends(
      run_model(
          "rules: ['1: Cue(X) = Lit(X) ^2']\npredicates: {Cue/1: {observations: [cue.tsv]}, Lit/1: {targets: [[a]]}}"),
      0));
  scratch.write("cue.tsv", "a\t0.5\n");
  EXPECT_TRUE(ends(run({"explain", output, "Lit(a)"}), 2, {"LIT.txt"}));
}

TEST_F(Inspection, ExplainUsesTheWeightsThatTheRunLearned) {
  write_households(3, 4);
  ASSERT_TRUE(ends(run({"--config", model, "--learn", "--infer", "--output", output, "-D", "epochs=3"}), 0));
  const auto ended = run({"explain", output, "Votes(p5, green)"});
  ASSERT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out, HasSubstr(fmt::format("= {:.4f}, inferred", values_in(output / "VOTES.txt")["p5\tgreen"])));
  EXPECT_THAT(ended.out, HasSubstr(fmt::format("{:.6g}: Hint", summary_in(output)["rule_weights"][0].get<double>())));
}

TEST_F(Inspection, ExplainCoversANetworksAtomAndAPriorOverAllExamples) {
  ASSERT_TRUE(ends(run(Words{"train", "--output", output} + write_additions()), 0));
  const auto predicted = values_in(output / "NEURAL.txt");
  double zeros = 0;
  for (const auto& [atom, value] : predicted) zeros += atom.ends_with("\t0") ? value : 0;
  const auto& [atom, value] = *predicted.begin();
  const auto ended = run({"explain", output, fmt::format("Neural({}, 0)", atom.substr(0, atom.find('\t')))});
  ASSERT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out, HasSubstr(fmt::format("= {:.4f}, predicted by a network", value)));
  EXPECT_THAT(ended.out, HasSubstr(fmt::format("{:.4g}  3: Neural(+I, '0') <= 0 ^2", 2 * 3 * zeros)));
}

TEST_F(Inspection, ImportFindsTheExamplesAndKeepsTheResults) {
  write_households(30, 4);
  ASSERT_TRUE(ends(run({"import", model, "--output", dataset}), 0, {"train: 30 independent", "test: 30 independent"}));
  const Words train{"train", model, "--epochs", "3", "--batch", "10", "--output"};
  ASSERT_TRUE(ends(run(train + Words{output}), 0));
  std::filesystem::remove(scratch / "hints.tsv");
  ASSERT_TRUE(ends(run(train + Words{scratch / "imported", "--data", dataset}, 2), 0));
  expect_same_results(scratch / "imported", "VOTES.txt");
}

TEST_F(Inspection, AnObservationThatTwoExamplesUseDoesNotJoinThem) {
  ASSERT_TRUE(ends(run_model(R"(
rules: ["1: Tie(X, Y) & Lit(X) -> Lit(Y) ^2", "1: !Lit(X) ^2"]
predicates:
  Tie/2: {observations: [[hub, a, 0.9], [hub, b, 0.6], [b, c, 1], [far, away, 0]]}
  Lit/1: {observations: [[hub, 1]], targets: [[a], [b], [c]], truth: [[a, 1], [hub, 1], [c, 0]], evaluations: [DiscreteEvaluator]}
)"),
                   0));
  ASSERT_TRUE(ends(run({"import", model, "--output", dataset}), 0, {"test: 2 independent examples"}));
  ASSERT_TRUE(ends(run({"infer", model, "--data", dataset, "--output", scratch / "imported"}), 0));
  expect_same_results(scratch / "imported", "LIT.txt");
}

TEST_F(Inspection, ImportCarriesFeaturesAndEntities) {
  const auto arguments = write_additions();
  ASSERT_TRUE(ends(run(Words{"train", "--output", output} + arguments), 0));
  ASSERT_TRUE(ends(run(Words{"import", "--output", dataset} + arguments), 0, {"train: 40 independent examples"}));
  ASSERT_TRUE(ends(run({"infer", output, "--data", dataset, "--output", scratch / "imported"}), 0));
  expect_same_results(scratch / "imported", "NEURAL.txt");
}

}  // namespace
}  // namespace deephinge::test
