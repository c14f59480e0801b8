#include "model.hpp"
#include "support/threads.hpp"

namespace deephinge::ground {
namespace {

/// Node 0 is linked both ways with every other node, and each of those with the next.
Model wheel_model(int nodes) {
  Model model("Link/2 Hub/1 Lit/1");
  const auto link = [&](int from, int to) {
    model.facts.at(model.id("Link"), Partition::observations)
        .add(std::array{data::Constant{from}, data::Constant{to}}, 1);
  };
  for (int node = 0; node < nodes; ++node) {
    model.facts.at(model.id("Lit"), Partition::targets).add(std::array{data::Constant{node}}, 1);
    if (node == 0) continue;
    link(0, node);
    link(node, 0);
    if (node + 1 < nodes) link(node, node + 1);
  }
  model.observe("Hub", "0");
  return model;
}

constexpr const char* kWheelRules =
    "1: Link(A, B) & Link(B, C) & Lit(A) -> Lit(C)\n 1: Hub(H) & Link(H, A) & Link(B, H) & Lit(A) -> !Lit(B)\n"
    "Lit(+B) <= Lit(A) . {B: Link(A, B)}\n Link(A, B) & Link(B, C) -> Hub(A) .\n 1: !Lit(A)";

Grounding ground_on(int threads, const Model& model, const char* text) {
  return test::on_threads(threads, [&] { return model.ground(text); });
}

TEST(Scale, GivesTheSameProgramOnAnyNumberOfThreads) {
  const Model model = wheel_model(400);
  const Grounding one = ground_on(1, model, kWheelRules);
  EXPECT_EQ(one.rows_per_rule[1], 399 * 399);
  EXPECT_EQ(one.warnings.size(), 1);
  for (const int threads : {2, 7}) {
    const Grounding many = ground_on(threads, model, kWheelRules);
    EXPECT_TRUE(same_program(one.program, many.program));
    EXPECT_EQ(one.warnings, many.warnings);
  }
}

TEST(Scale, SlicesKeepTheOrderOfTheWholeJoin) {
  const Model model = wheel_model(150);
  const solve::Program program = model.ground(kWheelRules).program;
  std::size_t rows = 0;
  describe(model.database(), model.parse(kWheelRules), {}, [&](std::optional<RowId> row, const GroundRule& rule) {
    ASSERT_EQ(row, RowId(rows));
    ASSERT_EQ(program.groups[rows], rule.id);
    for (std::size_t term = program.starts[rows]; term < program.starts[rows + 1]; ++term) {
      const auto is_term = [&](const GroundAtom& atom) { return atom.entry.column == program.columns[term]; };
      ASSERT_TRUE(std::ranges::any_of(rule.atoms, is_term));
    }
    ++rows;
  });
  EXPECT_EQ(rows, program.rows());
}

/// The hub is the middle of 4 · 10^10 paths, so only a join that takes the smaller side finishes.
TEST(Scale, FindsTrianglesAroundAHubWithoutListingItsPaths) {
  constexpr int kNodes = 200000;
  const Grounding grounding = wheel_model(kNodes).ground("1: Link(A, B) & Link(B, C) & Link(C, A) -> Lit(A)");
  EXPECT_EQ(grounding.program.rows(), 3 * (kNodes - 2));
}

TEST(Scale, RefusesAHugeRuleBeforeGroundingAnything) {
  bool started = false;
  const Options options{.memory_limit = 1000000000, .progress = [&](const Progress&) { started = true; }};
  EXPECT_THAT([&] { wheel_model(2000).ground("1: !Lit(A)\n1: Lit(A) & Lit(B) -> !Lit(C)", options); },
              ThrowsMessage<InputError>(
                  AllOf(HasSubstr("model.psl:2"), HasSubstr("about 8e+09 rows"), HasSubstr("limit of 1 GB"))));
  EXPECT_FALSE(started);
  EXPECT_THAT([&] { wheel_model(2000).ground("1: Lit(A) & Lit(B) -> !Lit(C)", {.memory_limit = SIZE_MAX}); },
              ThrowsMessage<InputError>(HasSubstr("that a program can hold")));
}

TEST(Scale, HoldsTheMemoryLimitToTheByte) {
  const Model model = wheel_model(300);
  const char* text = "1: Link(A, B) & Link(B, C) & Lit(A) -> Lit(C)";
  const solve::Program program = model.ground(text).program;
  const std::size_t bytes = 16 * program.rows() + 12 * program.columns.size();
  EXPECT_EQ(model.ground(text, {.memory_limit = bytes}).program.rows(), program.rows());
  EXPECT_THROW(model.ground(text, {.memory_limit = bytes - 1}), InputError);
  EXPECT_THROW(cue_model().ground("1: !Lit(X)", {.memory_limit = 3 * 28 - 1}), InputError);
  EXPECT_GT(default_memory_limit(), bytes);
}

TEST(Scale, ReportsProgressInOrderAndCanBeCancelled) {
  const Model model = wheel_model(300);
  std::vector<Progress> reports;
  const Grounding grounding = model.ground(kWheelRules, {.progress = [&](const Progress& p) { reports.push_back(p); }});
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, [](const Progress& p) { return std::pair(p.rule, p.fraction); }));
  std::vector<std::size_t> totals;
  for (const Progress& report : reports) {
    if (report.fraction == 1) totals.push_back(report.rows);
  }
  EXPECT_EQ(totals, grounding.rows_per_rule);
  EXPECT_GT(reports.size(), totals.size());
  EXPECT_THROW(model.ground(kWheelRules, {.progress = [](const Progress&) { throw std::domain_error("stop"); }}),
               std::domain_error);
}

TEST(Scale, GroundsAThousandRules) {
  std::string text;
  for (int node = 1; node <= 1000; ++node) text += fmt::format("1: Link('{}', B) -> Lit(B)\n", node);
  EXPECT_EQ(wheel_model(1002).ground(text).rows_per_rule, std::vector<std::size_t>(1000, 2));
}

}  // namespace
}  // namespace deephinge::ground
