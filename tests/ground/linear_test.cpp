#include "model.hpp"

namespace deephinge::ground {
namespace {

Model vote_model() {
  Model model("Vote/2 Warm/1 Pick/2 Lit/1");
  model.observe("Vote", "a,r=0.9 a,g=0.3 b,u=0.6");
  model.observe("Warm", "r g=0");
  model.target("Pick", "a,r a,g b,r");
  model.observe("Pick", "b,g=0.25");
  model.target("Lit", "a b c");
  return model;
}

TEST(Linear, HasOneGroupOfTheRightKindForEachRule) {
  using enum solve::RowKind;
  const Grounding grounding = cue_model().ground(
      "1: Lit(X) <= Cue(X)\n 1: Lit(X) >= Cue(X) ^2\n 1: Lit(X) = Cue(X)\n 0: Lit(X) = Cue(X) ^2\n"
      "Lit('a') <= 0.5 .\n Lit('b') = 0.5 .");
  EXPECT_THAT(grounding.program.kinds, ElementsAre(hinge, squared_hinge, absolute, square, inequality, equality));
  EXPECT_THAT(grounding.rows_per_rule, ElementsAre(3, 2, 3, 3, 1, 1));
  EXPECT_TRUE(std::ranges::is_sorted(grounding.program.groups));
}

TEST(Linear, JoinsClosedAtomsToo) {
  Model model = cue_model();
  model.observe("Aux", "a=0.5 c=0");
  EXPECT_THAT(model.rows("1: Lit(X) >= 2 * Aux(X) - 0.25"), ElementsAre("-1 Lit(a) +0.75"));
  EXPECT_THAT(model.rows("1: Lit(X) + 0 * Aux(X) = 0.5"), UnorderedElementsAre("+1 Lit(a) -0.5", "+1 Lit(c) -0.5"));
}

TEST(Linear, KeepsScaledBoundsAndMergesBothSigns) {
  Model model = cue_model();
  model.observe("Link", "a,a");
  EXPECT_THAT(model.rows("2 * Lit('a') <= 1 ."), ElementsAre("+2 Lit(a) -1"));
  EXPECT_THAT(model.rows("Lit('a') <= 1 ."), IsEmpty());
  EXPECT_THAT(model.rows("1: 3 * Lit(X) - Lit(Y) + 0 * Link(X, Y) >= 1"), ElementsAre("-2 Lit(a) +1"));
  EXPECT_THAT(model.rows("Lit(X) + 0 * Link(X, Y) = Lit(Y) ."), IsEmpty());
  EXPECT_THAT(model.rows("Lit(X) + Link(X, Y) <= Lit(Y) ."), IsEmpty());
  EXPECT_THAT(model.rows("1: Lit(X) + Link(X, Y) <= Lit(Y)"), ElementsAre("+1"));
}

TEST(Sum, HasOneRowForEachSubstitutionOfThePlainVariables) {
  const Model model = vote_model();
  EXPECT_THAT(model.rows("Pick(X, +C) = 1 ."), ElementsAre("+1 Pick(a,g) +1 Pick(a,r) -1", "+1 Pick(b,r) -0.75"));
  EXPECT_THAT(model.rows("Pick(+X, +C) <= 1 ."), ElementsAre("+1 Pick(a,g) +1 Pick(a,r) +1 Pick(b,r) -0.75"));
}

TEST(Sum, NeedsAMatchBeforeFiltersButNotAfter) {
  const Model model = vote_model();
  EXPECT_THAT(model.rows("1: Lit(X) <= Vote(X, +C) {C: Warm(C)}"),
              UnorderedElementsAre("+1 Lit(a) -0.9", "+1 Lit(b) +0"));
  const Grounding emptied = model.ground("Pick(X, +C) = 1 . {C: Vote(X, 'none')}");
  EXPECT_EQ(emptied.program.rows(), 0);
  EXPECT_THAT(emptied.warnings, IsEmpty());
}

TEST(Sum, CountsAbsentAtomsOnlyOfAClosedPredicate) {
  const Model model = vote_model();
  EXPECT_THAT(model.rows("1: Lit(X) = Vote(X, +C) / |C|"), UnorderedElementsAre("+1 Lit(a) -0.4", "+1 Lit(b) -0.2"));
  EXPECT_THAT(model.rows("1: Lit(X) = Vote(X, +C) / |C| {C: Vote(X, C)}"),
              UnorderedElementsAre("+1 Lit(a) -0.6", "+1 Lit(b) -0.6"));
  EXPECT_THAT(model.rows("1: Lit('c') = Vote(+X, +C) / |X|"), ElementsAre("+1 Lit(c) -0.3"));
  EXPECT_THAT(model.rows("Pick(+X, +C) = 0.5 * |C| ."), ElementsAre("+1 Pick(a,g) +1 Pick(a,r) +1 Pick(b,r) -1.75"));
}

TEST(Sum, IsOneOverTheUnionOfADisjunction) {
  EXPECT_THAT(vote_model().rows("Pick(X, +C) = 1 . {C: Warm(C) | Vote(X, C)}"),
              ElementsAre("+1 Pick(a,g) +1 Pick(a,r) -1", "+1 Pick(b,r) -1"));
}

TEST(Sum, RefusesAnOpenFilterAndADivisionByAnEmptyCount) {
  const Model model = vote_model();
  EXPECT_THAT([&] { model.ground("Pick(+X, C) = 1 . {X: Lit(X)}"); }, ThrowsMessage<InputError>(HasSubstr("open")));
  EXPECT_THAT([&] { model.ground("1: Lit(X) = Pick(X, +C) / |C| {C: Vote(X, C)}"); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("not finite"), HasSubstr("Lit('b')"))));
}

/// Testing every candidate of every row would take 10^10 steps.
TEST(Sum, FollowsASparseFilterInsteadOfTheCrossProduct) {
  constexpr int kNodes = 100000;
  Model model("Link/2 Lit/1");
  for (int node = 0; node < kNodes; ++node) {
    const std::array link{data::Constant{node}, data::Constant{(node + 1) % kNodes}};
    model.facts.at(model.id("Link"), Partition::observations).add(link, 0.5);
    model.facts.at(model.id("Lit"), Partition::targets).add(std::span(link).first(1), 1);
  }
  const Grounding grounding = model.ground(
      "1: Lit(A) = Lit(+B) / |B| {B: Link(A, B) | Link(B, A)}\n 1: Lit(A) = Link(A, +B) / |B| {B: Link(A, B)}");
  EXPECT_THAT(grounding.rows_per_rule, ElementsAre(kNodes, kNodes));
  EXPECT_EQ(std::ranges::count(grounding.program.coefficients, -0.5), 2 * kNodes);
  EXPECT_EQ(std::ranges::count(grounding.program.constants, -0.5), kNodes);
}

}  // namespace
}  // namespace deephinge::ground
