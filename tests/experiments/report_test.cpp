// report.html and history.csv.
#include "deephinge/project/chart.hpp"
#include "history.hpp"

namespace deephinge::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class Report : public AdditionFixture {
 protected:
  /// Trains a model without networks, whose two targets are true.
  Ended train_rules(const nlohmann::json& rules, const std::string& id, const char* evaluator = "DiscreteEvaluator") {
    const auto atoms = nlohmann::json::array({nlohmann::json::array({id}), nlohmann::json::array({"plain"})});
    const nlohmann::json model{{"rules", rules},
                               {"predicates",
                                {{"Known/1", {{"observations", atoms}}},
                                 {"Guess/1", {{"targets", atoms}, {"truth", atoms}, {"evaluations", {evaluator}}}}}},
                               {"training", {{"epochs", 3}}}};
    return run({"train", scratch_.write("<i>.json", model.dump()), "--output", scratch_ / "run"});
  }

  std::string page_in(const char* folder = "run") const { return read_file(scratch_ / folder / "report.html"); }
  Words cards_in(const char* folder = "run") const { return pieces_between(page_in(folder), "<article", "</article>"); }
};

TEST_F(Report, EscapesRulesIdsAndFileNames) {
  const auto ended = train_rules({"1: Known(A) -> Guess(A)", "1: Known(A) & A != '<b>&\"' -> !Guess(A) ^2"},
                                 "<script>alert(\"x\")</script>");
  ASSERT_EQ(ended.code, 0) << ended.err;
  EXPECT_THAT(page_in(), AllOf(HasSubstr("Known(A) &amp; A != '&lt;b&gt;&amp;&quot;' -&gt; !Guess(A)"),
                               HasSubstr("&lt;script&gt;alert("), HasSubstr("Training of &lt;i&gt;.json")));
  for (const char* markup : {"<script", "<i>", "<b>&"}) EXPECT_THAT(page_in(), Not(HasSubstr(markup)));
}

TEST_F(Report, HistoryKeepsRulesAsTextInASpreadsheet) {
  const auto ended = train_rules({"1: -Guess(A) <= -1", "1: @Max[1, 2] * Guess(A) <= 1", "Guess(A) >= 0.1 .",
                                  "1: Known(A) & A != '\",=1' -> Guess(A)"},
                                 "a");
  ASSERT_EQ(ended.code, 0) << ended.err;
  const auto lines = read_csv(scratch_ / "run/history.csv");
  EXPECT_THAT(lines[0], ElementsAre("step", "epoch", "loss", "training_score", "validation_score", "'-Guess(A) <= -1",
                                    "'@Max[1, 2] * Guess(A) <= 1", "Known(A) & A != '\",=1' -> Guess(A)"));
  EXPECT_THAT(lines, AllOf(SizeIs(4), Each(SizeIs(8))));
  EXPECT_EQ(std::stod(lines[3][7]), summary_in(scratch_ / "run")["rule_weights"][2]);
}

TEST_F(Report, HistoryNeverReplacesADataFile) {
  scratch_.write("history.csv", "a\n");
  const auto model =
      scratch_.write("m.yaml", "rules: ['1: Guess(A)']\npredicates: {Guess/1: {targets: [history.csv]}}");
  expect_refusal(run({"train", model, "--output", scratch_.path()}), 2, "would replace this data file");
  EXPECT_EQ(read_file(scratch_ / "history.csv"), "a\n");
}

TEST_F(Report, ListsAThousandRulesAndChartsTheHeaviest) {
  auto rules = nlohmann::json::array();
  for (int rule = 1; rule <= 1000; ++rule) rules.push_back(fmt::format("{0}: Guess(A) <= 0.{0:04} ^2", rule));
  ASSERT_EQ(train_rules(rules, "a", "ContinuousEvaluator").code, 0);
  EXPECT_THAT(pieces_between(page_in(), "<td><code>", "</code>"), SizeIs(1000));
  EXPECT_THAT(pieces_between(page_in(), ">rule ", "<"), SizeIs(project::kColours));
  EXPECT_THAT(cards_in(), AllOf(SizeIs(2), Each(StartsWith(R"( class="")"))));
  EXPECT_LT(page_in().size(), 500'000);
}

TEST_F(Report, ShowsTheWrongPredictionsFirstWithTheirImagesOnAnyRanks) {
  prepare({"--noise", "0.25", "--train", "32", "--test", "14"});
  const double accuracy = train("noisy-addition.yaml", "run", {"--epochs", "2"})["accuracy"];
  const auto wrong = std::lround(14 * (1 - accuracy));
  ASSERT_THAT(wrong, AllOf(testing::Gt(0), testing::Le(12)));
  const auto cards = cards_in();
  ASSERT_THAT(cards, SizeIs(14));
  for (long i = 0; i < 14; ++i) {
    EXPECT_THAT(cards[i], StartsWith(i < wrong ? R"( class="wrong")" : R"( class="right")"));
    // The base 64 of PNG's signature and of a header for 28 by 28 pixels.
    EXPECT_THAT(pieces_between(cards[i], "src=\"", "\""),
                AllOf(SizeIs(2), Each(StartsWith("data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAABwAAAAc"))));
    for (const auto& id : pieces_between(cards[i], "alt=\"Neural(", ")")) {
      EXPECT_THAT(pieces_between(cards[i], "<code>Sum(", ")"), Each(HasSubstr(id)));
    }
  }
  for (const char* outside : {"href", "url(", "<script"}) EXPECT_THAT(page_in(), Not(HasSubstr(outside)));
  train("noisy-addition.yaml", "shared", {"--epochs", "2"}, 2);
  EXPECT_EQ(cards_in("shared"), cards);
  EXPECT_EQ(read_file(scratch_ / "shared/history.csv"), read_file(scratch_ / "run/history.csv"));
}

TEST(Chart, DrawsPointsInProportionAndLeavesOutWhatIsNotFinite) {
  const auto markup = project::svg({.series = {{"", {{0, 0}, {1, NAN}, {2, 1}, {3, INFINITY}, {8, 4}}}}}).markup;
  for (const char* coordinate : {"cx=\"", "cy=\""}) {
    const auto places = pieces_between(markup, coordinate, "\"");
    ASSERT_THAT(places, SizeIs(3));
    EXPECT_NEAR(std::stod(places[1]), 0.75 * std::stod(places[0]) + 0.25 * std::stod(places[2]), 1);
  }
  EXPECT_EQ(project::svg({.series = {{"", {{0, NAN}}}}}).markup, "");
}

TEST(Chart, KeepsConstantAndExtremeValuesWithinItsFrame) {
  for (const auto& [low, high] : {std::pair(0.0, 0.0), {3, 3}, {1e-310, 2e-310}, {-1e308, 1e308}, {1, 1 + 1e-15}}) {
    for (const auto& y :
         pieces_between(project::svg({.series = {{"", {{1, low}, {1, high}}}}}).markup, "cy=\"", "\"")) {
      EXPECT_THAT(std::stod(y), AllOf(testing::Ge(0), testing::Le(256))) << low;
    }
  }
}

}  // namespace
}  // namespace deephinge::test
