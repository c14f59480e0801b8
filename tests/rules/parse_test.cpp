#include "deephinge/rules/parse.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "deephinge/base/random.hpp"

namespace deephinge::rules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RuleText : public testing::Test {
 protected:
  Rule one(const std::string& text) { return parse_rule(text, {"m.psl"}, schema, warn); }
  std::vector<Rule> many(const std::string& text) { return parse_rules(text, {"m.psl"}, schema, warn); }
  Clause clause(const std::string& text) { return std::get<Clause>(one(text).body); }
  Linear linear(const std::string& text) { return std::get<Linear>(one(text).body); }

  std::string refusal(const std::string& text) {
    try {
      many(text);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  /// The coefficients and then the constant, with every sum of size 4.
  std::vector<double> numbers(const std::string& text) {
    const std::vector<double> sizes(8, 4);
    const Linear row = linear(text);
    std::vector<double> values;
    values.reserve(row.summands.size() + 1);
    for (const auto& summand : row.summands) values.push_back(summand.coefficient.evaluate(sizes));
    values.push_back(row.constant.evaluate(sizes));
    return values;
  }

  bool repeats(const std::string& first, const std::string& second) {
    auto rules = many(fmt::format("{}\n{}", first, second));
    drop_repeated_rules(rules, warn);
    return rules.size() == 1;
  }

  static constexpr auto kText = ArgumentType::text;
  Schema schema{
      {{"A", {kText}}, {"B", {kText}}, {"C", {kText}}, {"Knows", {kText, kText}}, {"Count", {ArgumentType::integer}}}};
  std::vector<std::string> warnings;
  Warn warn = [this](const std::string& message) { warnings.push_back(message); };
};

TEST_F(RuleText, CountsALiteralOnceOnEachSide) {
  EXPECT_EQ(clause("1: A(X) & A(X) & B(X) -> !B('b')").negated.size(), 3);
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_EQ(clause("1: A(X) & B(X) -> !A(X)").negated.size(), 3);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("PSL counts it once")));
}

TEST_F(RuleText, ImplicationBecomesOneDisjunction) {
  const Rule rule = one("2.5: a(X) & !B(X) & KNOWS(X, y) -> C(y) | ~A(y) ^2");
  const auto& body = std::get<Clause>(rule.body);
  EXPECT_EQ(rule.weight, 2.5);
  EXPECT_TRUE(rule.squared);
  EXPECT_THAT(rule.variables, ElementsAre("X", "y"));
  const Term x{Term::Kind::variable, 0};
  const Term y{Term::Kind::variable, 1};
  EXPECT_THAT(body.negated,
              ElementsAre(Atom{PredicateId{0}, {x}}, Atom{PredicateId{3}, {x, y}}, Atom{PredicateId{0}, {y}}));
  EXPECT_THAT(body.plain, ElementsAre(Atom{PredicateId{1}, {x}}, Atom{PredicateId{2}, {y}}));
}

TEST_F(RuleText, SpellingsOfOneClauseRepeatEachOther) {
  for (const auto* text : {"9: A(X) && B(X) >> C(X) ^1", "1: C(X) << (B(X) & (A(X)))", ".5: C(X) <- A(X) & B(X) & A(X)",
                           "1e0: ~A(X) || !(B(X)) | !!C(X)"}) {
    EXPECT_TRUE(repeats("1: A(X) & B(X) -> C(X)", text)) << text;
  }
  EXPECT_THAT(warnings[0], HasSubstr("m.psl:2:1: this rule repeats the one at m.psl:1:1"));
  EXPECT_TRUE(repeats("1: A(X) + B(X) <= 1", "2: B(X) + A(X) <= 1"));
}

TEST_F(RuleText, OtherPowersNamesAndFiltersAreNotRepeats) {
  for (const auto* text : {"1: A(X) -> B(X) ^ 2", "1: A(Y) -> B(Y)", "A(X) -> B(X) .", "1: B(X) -> A(X)"}) {
    EXPECT_FALSE(repeats("1: A(X) -> B(X)", text)) << text;
  }
  EXPECT_FALSE(repeats("A(+X) = 1 . {X: B(X)}", "A(+X) = 1 . {X: !B(X)}"));
}

TEST_F(RuleText, ComparisonsHoldInTheBodyAndFailInTheHead) {
  using Kind = Comparison::Kind;
  std::vector<Kind> kinds;
  for (const auto& test :
       clause("1: Knows(X, Y) & X != Y & (X - Y) & X % Y & !(X ^ Y) -> A(X) | X == Y | (X ~= Y) ^2").conditions) {
    kinds.push_back(test.kind);
  }
  EXPECT_THAT(kinds, ElementsAre(Kind::different, Kind::different, Kind::before, Kind::not_before, Kind::different,
                                 Kind::equal));
}

TEST_F(RuleText, ConstantsAreUnescapedAndTakeTheirArgumentsType) {
  EXPECT_EQ(clause(R"(1: !A('it\'s # \t"'))").negated[0].terms[0].constant, "it's # \t\"");
  EXPECT_EQ(clause("1: !Count('07')").negated[0].terms[0].constant, "7");
  EXPECT_EQ(clause("1: !A('07')").negated[0].terms[0].constant, "07");
  const Comparison test = clause("1: Count(N) & N % \"+010\" -> A('a')").conditions[0];
  EXPECT_EQ(test.right.constant, "10");
  EXPECT_EQ(test.type, ArgumentType::integer);
}

TEST_F(RuleText, LonePositiveLiteralIsAPriorTowardsOne) { EXPECT_TRUE(repeats("1: A(X) ^2", "1: A(X) >= 1 ^2")); }

TEST_F(RuleText, AtomsMoveLeftAndNumbersRight) {
  EXPECT_THAT(numbers("1: 2 A(X) + 0.5 >= (1 + 2) * B(X) / 4 + (@Max[1, 2] - @Min(0.5, 1))"), ElementsAre(2, -0.75, 1));
  EXPECT_THAT(numbers("1: -A(X) - (B(X) - 0.25) <= -1"), ElementsAre(-1, -1, -1.25));
  EXPECT_THAT(numbers("|Y| (A(X)) = Knows(X, +Y) / @Max[1, |Y|] + |Y| / 8."), ElementsAre(4, -0.25, 0.5));
  EXPECT_THAT(numbers("Knows(X, Y) + (X != Y) = 1 ."), ElementsAre(1, 1));
  EXPECT_EQ(linear("Knows(X, Y) + (X != Y) = 1 .").conditions.size(), 1);
}

TEST_F(RuleText, WarnsOnlyWherePslReadsNumbersOtherwise) {
  EXPECT_THAT(numbers("1: B(X) = 0.25 + 0.5 * A(X)"), ElementsAre(1, -0.5, 0.25));
  EXPECT_THAT(numbers("1: B(X) = A(X) - 0.5 + 0.25"), ElementsAre(1, -1, -0.25));
  EXPECT_THAT(numbers("1: B(X) = A(X) / 2 + 0.5"), ElementsAre(1, -0.5, 0.5));
  EXPECT_THAT(numbers("1: B(X) = A(X) / 2 / 4"), ElementsAre(1, -0.125, 0));
  EXPECT_EQ(warnings.size(), 4);
  many("1: 0.2 + A(X) = 1 - 0.5 + 0.1\n1: A(X) + 0.1 + 0.2 = 0.2 + (0.5 * B(X))\n1: A(X) / 2 + 3 * B(X) = 1");
  EXPECT_EQ(warnings.size(), 4);
}

TEST_F(RuleText, RandomCoefficientsEvaluateAsInCpp) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto draw = [&] { return random.uniform(0.1, 9); };
    const std::array v{draw(), draw(), draw(), draw(), draw(), draw()};
    const auto text =
        fmt::format("A(+X) = {} - {} / {} * (|X| - {}) - @Min[{}, |X|] * -{} .", v[0], v[1], v[2], v[3], v[4], v[5]);
    EXPECT_NEAR(numbers(text)[1], v[0] - v[1] / v[2] * (4 - v[3]) - std::min(v[4], 4.0) * -v[5], 1e-9) << text;
  }
}

TEST_F(RuleText, DivisionByAnEmptySumIsNeverFinite) {
  const Coefficient constant = linear("A(+X) = @Min[1, 1 / |X|] .").constant;
  EXPECT_TRUE(constant.counts(0));
  EXPECT_FALSE(std::isfinite(constant.evaluate(std::array{0.0})));
}

TEST_F(RuleText, AndBindsTighterThanOrInFilters) {
  const Rule rule = one("1: Knows(X, +Y) <= 1 ^2 {Y: A(Y) | !B(Y) & Y != X}");
  const Condition& any = std::get<Linear>(rule.body).filters[0].condition;
  ASSERT_EQ(any.kind, Condition::Kind::any);
  ASSERT_EQ(any.operands[1].kind, Condition::Kind::all);
  EXPECT_TRUE(any.operands[1].operands[0].negated);
  EXPECT_EQ(rule.atoms().size(), 3);
}

TEST_F(RuleText, RulesNeedNoTerminator) {
  const std::vector<std::string> texts{"1: A(X) = 1",      "B(X) -> C(X) .",   "1: A(X) = B(X)",
                                       "-1: !A(X)",        "-1 * A(X) <= 0 .", "1: A(X) -> B(X)",
                                       "|X| * A(+X) = 1.", ".5: A(X) >= 0.5",  "(A(X) & B(X)) -> C(X) .",
                                       "2 * A(X) <= 1 ."};
  for (const auto& first : texts) {
    for (const auto& second : texts) {
      const auto rules = many(fmt::format("{}\n{}", first, second));
      ASSERT_EQ(rules.size(), 2) << first << '\n' << second;
      EXPECT_EQ(rules[0].text, one(first).text);
    }
  }
  EXPECT_THAT(numbers("1: A(X)\n - B(X) = 1\n - C(X)\n ^2"), ElementsAre(1, -1, 1, 1));
}

TEST_F(RuleText, TextIsOneLineWithoutCommentsOrWeight) {
  const auto rules =
      many("\xEF\xBB\xBF# one\r\n2 :\u00A0A(X) // two\r\n  & B('#  x') /* 3\r\n */-> C(X) ^2 1: !A(X)\r");
  EXPECT_EQ(rules[0].with_weight(1e20), "1e20: A(X) & B('#  x') -> C(X) ^2");
  EXPECT_EQ(rules[1].where.text(), "m.psl:4:15");
}

TEST_F(RuleText, ErrorShowsPlaceLineAndCaret) {
  EXPECT_EQ(refusal("1: !A(X)\r\n1:\tA('é') & Knosw(X, Y) -> B(X)\r\n"),
            "m.psl:2:13: the predicate 'Knosw' is not declared; did you mean 'Knows'?\n"
            "  1: A('é') & Knosw(X, Y) -> B(X)\n"
            "              ^");
}

TEST_F(RuleText, RefusalsNameTheCause) {
  const std::pair<const char*, const char*> cases[] = {{"A(X) -> B(X)", "needs a weight"},
                                                       {"1: A(X) -> B(X) .", "remove one"},
                                                       {"A(X) -> B(X) ^2 .", "no power"},
                                                       {"1: A(X) -> B(X) ^3", "the power 1 or 2"},
                                                       {"1: A(X, Y) -> B(X)", "takes 1 argument; found 2"},
                                                       {"1: A(X) -> Count(X)", "an integer here but a string"},
                                                       {"1: !Count('a')", "is not one"},
                                                       {"1: A(X) | B(X) -> C(X)", "never '|'"},
                                                       {"1: A(X) -> B(X) & C(X)", "belongs in a rule's body"},
                                                       {"1: !(A(X) & B(X))", "not a group"},
                                                       {"1: A(X) -> B(Y)", "variable Y"},
                                                       {"1: A(X) | B(X)", "variable X"},
                                                       {"1: A(X) & X != Y -> B(X)", "variable Y"},
                                                       {"1: A(X) -> B(1)", "in quotes"},
                                                       {"1: !A(_x)", "starts with a letter"},
                                                       {"1: A(X) * 2 = 1", "before its atom"},
                                                       {"1: 2 * (A(X) + B(X)) = 1", "not a sum"},
                                                       {"1: A(X) * B(X) = 1", "linear"},
                                                       {"1: A(X) / (1 - 1) = 1", "division by zero"},
                                                       {"1 = 1 .", "at least one atom"},
                                                       {"A(X) == 1 .", "with '='"},
                                                       {"A(+X) = B(+X) .", "only one place"},
                                                       {"A(+X) = B(X) .", "only one place"},
                                                       {"A(X) = |X| .", "only a summation"},
                                                       {"A(X) = 1 . {X: B(X)}", "only a summation"},
                                                       {"Knows(+X, +Y) = 1 . {X: B(Y)}", "its own filter"},
                                                       {"A(+X) = 1 . {X: B(Z)}", "variable Z"},
                                                       {"A(+X) = 1 . {X: B(X)} {X: C(X)}", "two filters"},
                                                       {"1: !A(+X)", "arithmetic rule"},
                                                       {"1: !A(X) {X: B(X)}", "only an arithmetic"},
                                                       {"1: !A(X) = 1", "1 - A(X)"},
                                                       {"1: !A(‘a’)", "type ' instead"},
                                                       {"1: A(X) ∧ B(X) → C(X)", "type & instead"},
                                                       {"1: !A('a)", "closing quote"},
                                                       {"1: !A('\\d')", "unknown escape"},
                                                       {"1: !A(X) /* ", "'*/'"},
                                                       {"1e999: !A(X)", "too large"},
                                                       {"1: A(X) ->", "the text ends"},
                                                       {"\xFF\xFE"
                                                        "1",
                                                        "UTF-16"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(text), HasSubstr(cause)) << text;
  EXPECT_THROW(one("1: !A(X) 1: !B(X)"), InputError);
}

TEST_F(RuleText, InputPastALimitIsRefused) {
  const auto repeated = [](const std::string& part, std::size_t count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  EXPECT_THAT(refusal("1: " + repeated("(", kMaxNesting) + "A(X)" + repeated(")", kMaxNesting)), "accepted");
  for (const auto* sign : {"(", "!", "- ", "@Min["}) {
    EXPECT_THAT(refusal("1: " + repeated(sign, 100000)), HasSubstr("nest deeper"));
  }
  EXPECT_THAT(refusal("1: " + repeated("A(X) & ", kMaxRuleAtoms) + "A(X) -> B(X)"), HasSubstr("256 atoms"));
  EXPECT_THAT(refusal("1: A(X) = 1" + repeated(" + 1", kMaxRuleOperators)), HasSubstr("1024 operators"));
  EXPECT_THAT(refusal("1: !A('" + std::string(kMaxRuleBytes, 'a') + "')"), HasSubstr("65536 bytes"));
}

TEST(Schema, ConstantsHaveOneSpelling) {
  EXPECT_EQ(canonical_constant("-007", ArgumentType::integer), "-7");
  EXPECT_EQ(canonical_constant("1.50e1", ArgumentType::real), "15");
  EXPECT_EQ(canonical_constant("-0.0", ArgumentType::real), "0");
  for (const auto* text : {"", "1.5", "+-1", "1 ", "99999999999999999999"}) {
    EXPECT_FALSE(canonical_constant(text, ArgumentType::integer));
  }
  EXPECT_FALSE(canonical_constant("nan", ArgumentType::real));
}

}  // namespace
}  // namespace deephinge::rules
