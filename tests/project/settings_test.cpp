#include "deephinge/project/settings.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace deephinge::project {
namespace {

class SettingsOfAModel : public testing::Test {
 protected:
  Settings resolve(const std::string& yaml, const Options& given = {}, Phase phase = Phase::learn,
                   bool strict = false) {
    return resolve_settings(
        parse_config({ModelText::Format::yaml, "m.yaml", yaml + "\npredicates: {A/1: {}}"}, warn, given), phase,
        {given, strict}, warn);
  }

  std::string warned;
  const Warn warn = [this](const std::string& text) { warned += text + '\n'; };
};

TEST_F(SettingsOfAModel, AreThoseOfPslUnlessThereIsATrainingSection) {
  const auto psl = resolve("rules: []");
  EXPECT_EQ(psl.training.loss, learn::LossKind::structured_perceptron);
  EXPECT_EQ(psl.training.batch, 0);
  EXPECT_EQ(psl.training.weights.entropy, 10);
  EXPECT_FALSE(psl.keep_best);
  const auto own = resolve("training: {epochs: 3}");
  EXPECT_EQ(own.training.loss, learn::LossKind::energy);
  EXPECT_EQ(own.training.weights.entropy, 0);
  EXPECT_TRUE(own.keep_best);
}

TEST_F(SettingsOfAModel, ANewOverrideBeatsAStoredOneOfAnyName) {
  for (const char* name : {"epochs", "training.epochs", "energy.epochs", "gradientdescent.numsteps"}) {
    const Options stored{{name, {"3"}}, {"seed", {"5"}}};
    for (const auto& asked : {Options{{"epochs", {"7"}}}, Options{{"gradientdescent.numsteps", {"5"}}}}) {
      const auto settings = resolve("training: {}", on_top_of({asked}, stored).options).training;
      EXPECT_EQ(std::pair(settings.epochs, settings.seed), std::pair(7UL, 5UL)) << name;
    }
  }
  EXPECT_THROW(on_top_of({{{"epocs", {"1"}}}}, {}), InputError);
}

TEST_F(SettingsOfAModel, APhaseBeatsTheCommandLineWhichBeatsTheTopLevel) {
  const std::string yaml = "options: {gradientdescent.stepsize: 1}\nlearn: {options: {gradientdescent.stepsize: 3}}";
  const Options given{{"gradientdescent.stepsize", {"2"}}};
  EXPECT_EQ(resolve(yaml, {}, Phase::infer).training.weights.rate, 1);
  EXPECT_EQ(resolve(yaml, given, Phase::infer).training.weights.rate, 2);
  EXPECT_EQ(resolve(yaml, given, Phase::learn).training.weights.rate, 3);
}

TEST_F(SettingsOfAModel, AnEvaluatorsOwnOptionBeatsThemAll) {
  const auto config = parse_config({ModelText::Format::yaml, "m.yaml", R"(
infer: {options: {discreteevaluator.threshold: 0.3}}
predicates:
  A/1: {evaluations: [DiscreteEvaluator, {evaluator: DiscreteEvaluator, options: {discreteevaluator.threshold: 0.4}}]}
)"},
                                   warn, {{"discreteevaluator.threshold", {"0.2"}}});
  EXPECT_EQ(resolve_evaluators(config, Phase::learn, warn)[0].evaluator.threshold, 0.2);
  EXPECT_EQ(resolve_evaluators(config, Phase::infer, warn)[0].evaluator.threshold, 0.3);
  EXPECT_EQ(resolve_evaluators(config, Phase::infer, warn)[1].evaluator.threshold, 0.4);
}

TEST_F(SettingsOfAModel, ALossHasSettingsOfItsOwn) {
  const std::string yaml = "training: {epochs: 3, structured-perceptron: {epochs: 7}}";
  EXPECT_EQ(resolve(yaml).training.epochs, 3);
  EXPECT_EQ(resolve(yaml, {{"runtime.learn.method", {"StructuredPerceptron"}}}).training.epochs, 7);
}

TEST_F(SettingsOfAModel, PslsSwitchesTurnOffTheValuesBesideThem) {
  const auto weights =
      resolve(R"(options: {gradientdescent.movementbreak: false, gradientdescent.movementtolerance: 0.5,
      gradientdescent.clipweightgradient: false, gradientdescent.maxgradientmagnitude: 2})")
          .training.weights;
  EXPECT_EQ(weights.settled, 0);
  EXPECT_GT(weights.clip, 1e20);
}

TEST_F(SettingsOfAModel, ASearchIsChosenByPslsNameUntilALossIsAskedFor) {
  const std::string yaml =
      "options: {runtime.learn.method: GuidedRandomGridSearch, gridsearch.weights: '0.01:0.1:1.0'}";
  EXPECT_EQ(resolve(yaml).search.kind, learn::SearchKind::guided_random_grid);
  EXPECT_THAT(resolve(yaml).search.grid, testing::ElementsAre(0.01, 0.1, 1));
  EXPECT_EQ(resolve(yaml, {{"loss", {"energy"}}}).search.kind, learn::SearchKind::none);
}

TEST_F(SettingsOfAModel, AnUnknownNameGetsASuggestionAndABadValueItsRange) {
  resolve("options: {gradientdescent.numstep: 5}");
  EXPECT_THAT(warned, testing::HasSubstr("did you mean 'gradientdescent.numsteps'"));
  for (const auto& [yaml, message] : {std::pair("training: {epoch: 5}", "did you mean 'epochs'"),
                                      {"training: {momentum: 2}", "a number from 0 to 1"},
                                      {"options: {gridsearch.weights: '1:-1'}", "numbers from 0"}}) {
    const auto read = [&, text = yaml] { resolve(text); };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }
}

TEST_F(SettingsOfAModel, AnOptionThatCannotBeHonouredIsNamedUnlessItHasItsDefault) {
  resolve("options: {weightlearning.randomweights: false}");
  EXPECT_EQ(warned, "");
  resolve("options: {weightlearning.randomweights: true}");
  EXPECT_THAT(warned, testing::HasSubstr("weightlearning.randomweights is always false"));
}

TEST_F(SettingsOfAModel, PublishedConfigsHaveNoUnknownOption) {
  const auto folder = test::shared_folder() / "psl/configs";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const auto config = read_config(entry.path(), warn);
    for (const auto phase : kPhases) {
      resolve_settings(config, phase, {}, warn);
      resolve_evaluators(config, phase, warn);
    }
  }
  EXPECT_THAT(warned, testing::Not(testing::HasSubstr("unknown option")));
}

}  // namespace
}  // namespace deephinge::project
