#include "model.hpp"

namespace deephinge::ground {
namespace {

std::vector<std::string> described(const Model& model, std::string_view text, const Selection& selection = {}) {
  std::vector<std::string> lines;
  describe(model.database(), model.parse(text), selection, [&](std::optional<RowId> row, const GroundRule& rule) {
    const std::string number = row ? std::to_string(index(*row)) : "-";
    lines.push_back(fmt::format("{} {} {}", number, index(rule.id), readable_text(rule, model.schema)));
  });
  return lines;
}

TEST(Describe, SelectsByRow) {
  const Model model = cue_model();
  const char* text = "1: Cue(X) -> Lit(X) | Aux(X)\n 1: !Lit('a')\n 2 * Lit(+X) >= Cue('a') + 0.5 .";
  const std::vector<std::string> all{"0 0 Cue('a') -> Lit('a') | Aux('a')", "1 0 Cue('b') -> Lit('b') | Aux('b')",
                                     "2 1 !Lit('a')",
                                     "3 2 2 * Lit('a') + 2 * Lit('b') + 2 * Lit('c') - Cue('a') >= 0.5"};
  EXPECT_EQ(described(model, text), all);
  EXPECT_THAT(described(model, text, {.rows = std::vector{RowId{3}, RowId{1}}}), ElementsAre(all[1], all[3]));
}

TEST(Describe, ListsRowsThatCannotBeViolatedOnRequest) {
  Model model = cue_model();
  model.observe("Aux", "a=0.05 b c");
  EXPECT_THAT(described(model, "1: Cue(X) & Aux(X) -> Lit(X)\n Lit(X) <= 1 .", {.never_violated = true}),
              ElementsAre("- 0 Cue('a') & Aux('a') -> Lit('a')", "0 0 Cue('b') & Aux('b') -> Lit('b')"));
}

TEST(Describe, SpellsLinesAsPslDoes) {
  Model model("Cue/1 Lit/1");
  model.observe("Cue", "it's=0.5");
  model.target("Lit", "it's");
  const auto rules = model.parse("2: Cue(X) -> Lit(X) ^2\n !Lit(X) .\n 1: Lit(X) = Cue(X) / 3 + Cue(X) + 0.00001");
  std::string listing;
  describe(model.database(), rules, {},
           [&](std::optional<RowId>, const GroundRule& rule) { listing += psl_lines(rule, model.schema, 0.5); });
  const std::string sum = R"(1.0 * LIT('it\'s') + -0.33333334 * CUE('it\'s') + -1.0 * CUE('it\'s'))";
  EXPECT_EQ(listing, fmt::format("0.5\ttrue\t( ~( CUE('it\\'s') ) | LIT('it\\'s') )\n.\tfalse\t~( LIT('it\\'s') )\n"
                                 "0.5\tfalse\t{0} <= 1.0E-5\n0.5\tfalse\t{0} >= 1.0E-5\n",
                                 sum));
}

}  // namespace
}  // namespace deephinge::ground
