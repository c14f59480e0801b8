#include "model.hpp"

namespace deephinge::ground {
namespace {

TEST(Clause, IsItsLukasiewiczDistance) {
  Model model = cue_model();
  model.observe("Aux", "a=0.5 b=0.7 c");
  EXPECT_THAT(model.rows("1: Cue(X) & Aux(X) -> Lit(X)"), UnorderedElementsAre("-1 Lit(a) +0.4", "-1 Lit(b) +0.3"));
  EXPECT_THAT(model.rows("1: !Lit(X)"), ElementsAre("+1 Lit(a) +0", "+1 Lit(b) +0", "+1 Lit(c) +0"));
}

TEST(Clause, AbsentPlainAtomOfAClosedPredicateIsZero) {
  Model model = cue_model();
  model.observe("Aux", "a=0.25");
  EXPECT_THAT(model.rows("1: Cue(X) & !Aux(X) -> Lit(X)"), UnorderedElementsAre("-1 Lit(a) +0.65", "-1 Lit(b) +0.6"));
}

TEST(Clause, NegatedHeadBindsAndMustExist) {
  Model model = cue_model();
  model.observe("Link", "a,b=0.5");
  EXPECT_THAT(model.rows("1: Lit(X) -> !Link(X, Y)"), ElementsAre("+1 Lit(a) -0.5"));
}

TEST(Clause, DropsRowsThatNothingCanViolate) {
  Model model = cue_model();
  model.observe("Aux", "a=0.1 b=0.41");
  EXPECT_THAT(model.rows("1: Cue(X) & Aux(X) -> Lit(X)"), ElementsAre("-1 Lit(b) +0.01"));
}

TEST(Clause, TreatsObservationsNearZeroAndOneAsExact) {
  Model model = cue_model();
  model.observe("Aux", "a=0.00005 b=0.99995");
  EXPECT_THAT(model.rows("1: Aux(X) -> Lit(X)"), ElementsAre("-1 Lit(b) +0.99995"));
  EXPECT_THAT(model.rows("1: Lit(X) -> Aux(X)"), UnorderedElementsAre("+1 Lit(a) -5e-05", "+1 Lit(c) +0"));
}

TEST(Clause, AddsEqualSignsDropsOppositeSignsAndKeepsEqualRows) {
  Model model = cue_model();
  model.observe("Link", "a,a b,a b,c");
  EXPECT_THAT(model.rows("1: Link(X, Y) & Lit(X) -> !Lit(Y)"),
              UnorderedElementsAre("+2 Lit(a) -1", "+1 Lit(a) +1 Lit(b) -1", "+1 Lit(b) +1 Lit(c) -1"));
  EXPECT_THAT(model.rows("1: Link(X, Y) & Lit(X) -> Lit(Y)"),
              UnorderedElementsAre("-1 Lit(a) +1 Lit(b) +0", "+1 Lit(b) -1 Lit(c) +0"));
  EXPECT_THAT(model.rows("1: Link(X, Y) -> Lit(X)"),
              UnorderedElementsAre("-1 Lit(a) +1", "-1 Lit(b) +1", "-1 Lit(b) +1"));
  EXPECT_THAT(model.rows("1: Link(X, X) -> Lit(X)"), ElementsAre("-1 Lit(a) +1"));
}

TEST(Clause, ComparesIntegersByValueAndTextsByBytes) {
  for (const auto type : {rules::ArgumentType::integer, rules::ArgumentType::text}) {
    Model model("Tie/2", type);
    model.target("Tie", "2,10 10,2 2,2");
    const std::string ordered = type == rules::ArgumentType::integer ? "+1 Tie(2,10) +0" : "+1 Tie(10,2) +0";
    EXPECT_THAT(model.rows("1: Tie(X, Y) & (X % Y) -> (X == Y)"), ElementsAre(ordered));
    EXPECT_THAT(model.rows("1: Tie(X, Y) -> (X != Y)"), ElementsAre("+1 Tie(2,2) +0"));
  }
}

TEST(Clause, HandlesConstantsThatNoFactMentions) {
  const Model model = cue_model();
  EXPECT_THAT(model.rows("1: Cue('zz') & Cue(X) -> Lit(X)"), IsEmpty());
  EXPECT_THAT(model.rows("1: Cue(X) & (X % 'aa') -> Lit(X)"), ElementsAre("-1 Lit(a) +0.9"));
  EXPECT_THAT(model.rows("1: Cue('b') -> Lit('c')"), ElementsAre("-1 Lit(c) +0.6"));
  EXPECT_THAT([&] { model.ground("1: Cue(X) -> Lit('zz')"); }, ThrowsMessage<InputError>(HasSubstr("needs Lit('zz')")));
}

TEST(MissingTarget, NamesTheAtomTheRuleAndItsPlace) {
  Model model = cue_model();
  model.observe("Cue", "d=0.3");
  EXPECT_THAT([&] { model.ground("1: !Lit(X)\n2: Cue(X) -> Lit(X)"); },
              ThrowsMessage<InputError>(
                  AllOf(HasSubstr("model.psl:2"), HasSubstr("Cue(X) -> Lit(X)"), HasSubstr("needs Lit('d')"))));
  EXPECT_EQ(model.rows("2: Cue(X) -> Lit(X)", {.skip_missing_targets = true}).size(), 2);
}

TEST(MissingTarget, FailsInARowThatCannotBeViolatedButNotInOneThatPslDrops) {
  Model model = cue_model();
  model.observe("Cue", "d=0.3");
  model.observe("Aux", "d=0.3");
  model.observe("Link", "d,e c,e");
  EXPECT_THROW(model.ground("1: Cue(X) & Aux(X) & Link(X, Y) -> Lit(Y)"), InputError);
  EXPECT_THAT(model.rows("1: Cue('c') & Link('c', Y) -> Lit(Y)"), IsEmpty());
}

TEST(MissingTarget, AppliesToAPredicateThatIsForcedOpen) {
  Model model = cue_model();
  EXPECT_EQ(model.rows("1: Lit(X) -> Aux(X)").size(), 3);
  model.schema.predicates[index(model.id("Aux"))].force_open = true;
  EXPECT_THROW(model.ground("1: Lit(X) -> Aux(X)"), InputError);
}

TEST(HardRule, WithoutATargetIsReportedOnceIfViolated) {
  Model model = cue_model();
  model.observe("Aux", "a=0.1");
  const Grounding grounding = model.ground("Cue(X) -> Aux(X) .\n Aux(X) -> Cue(X) .\n 1: Cue(X) -> Aux(X)");
  EXPECT_EQ(grounding.program.rows(), 0);
  EXPECT_THAT(grounding.warnings, ElementsAre(AllOf(HasSubstr("model.psl:1"), HasSubstr("2 ground rules"),
                                                    HasSubstr("Cue('a') -> Aux('a')"))));
}

TEST(NegativeWeight, IsLinearWhereTheHingeIs) {
  const Model model = cue_model();
  const Grounding grounding = model.ground("-0.5: !Lit(X)");
  EXPECT_THAT(grounding.program.kinds, ElementsAre(solve::RowKind::linear));
  EXPECT_EQ(grounding.program.rows(), 3);
  EXPECT_THAT(model.rows("-1: Lit('a') = 1"), ElementsAre("-1 Lit(a) +1"));
}

/// The parser refuses these, but a weight can also be set afterwards.
TEST(NegativeWeight, IsOtherwiseRefused) {
  const Model model = cue_model();
  for (const char* text : {"1: Cue(X) -> Lit(X)", "1: !Lit(X) ^2", "1: Lit(X) <= Cue(X)", "1: Lit(X) = 0.5"}) {
    auto rules = model.parse(text);
    rules[0].weight = -1;
    EXPECT_THAT([&] { ground(model.database(), rules); }, ThrowsMessage<InputError>(HasSubstr("non-convex")));
  }
}

}  // namespace
}  // namespace deephinge::ground
