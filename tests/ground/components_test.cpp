#include "deephinge/ground/components.hpp"

#include "model.hpp"

namespace deephinge::ground {
namespace {

/// Variables 0 to 4 and inputs 5 and 6. Row r has the constant r, and column c the coefficient c + 1.
solve::Program scattered_program() {
  solve::Program program{.variables = 5, .inputs = 2, .kinds = {solve::RowKind::hinge, solve::RowKind::equality}};
  for (const auto& columns : std::vector<std::vector<std::uint32_t>>{{4, 6, 1}, {6, 3}, {5}, {3, 5, 0}}) {
    for (const std::uint32_t column : columns) program.add_term(AtomId{column}, column + 1);
    program.end_row(RuleId{program.rows() < 2 ? 0U : 1U}, static_cast<double>(program.rows()));
  }
  return program;
}

TEST(Components, AreJoinedByVariablesAndNotByInputs) {
  const Assignment assignment = components(scattered_program());
  EXPECT_EQ(assignment.count, 3);
  EXPECT_THAT(assignment.of_variable, ElementsAre(0, 1, 2, 0, 1));
  EXPECT_THAT(assignment.of_row, ElementsAre(1, 0, kNoPart, 0));
}

TEST(Components, ExtractRenumbersColumnsAndKeepsTheWayBack) {
  const solve::Program whole = scattered_program();
  const auto parts = extract(whole, components(whole), std::vector<std::uint32_t>{1, 0});
  ASSERT_EQ(parts.size(), 2);
  EXPECT_THAT(parts[0].program.columns, ElementsAre(AtomId{1}, AtomId{2}, AtomId{0}));
  EXPECT_THAT(parts[1].variables, ElementsAre(AtomId{0}, AtomId{3}));
  EXPECT_THAT(parts[1].inputs, ElementsAre(AtomId{6}, AtomId{5}));
  EXPECT_THAT(parts[1].rows, ElementsAre(RowId{1}, RowId{3}));
  const solve::Program expected{2,
                                2,
                                whole.kinds,
                                {RuleId{0}, RuleId{1}},
                                {1, 3},
                                {0, 2, 5},
                                {AtomId{2}, AtomId{1}, AtomId{1}, AtomId{3}, AtomId{0}},
                                {7, 4, 4, 6, 1}};
  EXPECT_TRUE(same_program(parts[1].program, expected));
}

TEST(Components, ExtractRefusesARowThatSpansParts) {
  const Assignment cut{.count = 2, .of_variable = {0, 1, 0, 0, 0}, .of_row = {0, 0, 0, 0}};
  EXPECT_THROW(extract(scattered_program(), cut, std::vector<std::uint32_t>{0, 1}), std::invalid_argument);
}

}  // namespace
}  // namespace deephinge::ground
