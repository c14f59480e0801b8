#include "brute_force.hpp"
#include "deephinge/base/random.hpp"

namespace deephinge::ground {
namespace {

/// Random facts and rules. Predicates A, B and C are closed, and D and E open.
class RandomModel : public Model {
 public:
  RandomModel(std::uint64_t seed, std::size_t constants, std::string variables)
      : Model("A/1 B/2 C/3 D/1 E/2"), random_(seed), variables_(std::move(variables)) {
    const std::size_t style = random_.below(3);  // Dense numbers, symbols, or a sparse mixture.
    for (std::size_t i = 0; i < constants; ++i) {
      const bool symbol = style == 1 || (style == 2 && i % 2 == 0);
      domain.push_back(symbol ? fmt::format("s{}", i) : std::to_string(style == 0 ? i : i * 50000017));
    }
    for (const auto& predicate : schema.predicates) {
      const double thinning = constants > 10 && predicate.arity() == 3 ? 0.02 : 1;
      fill(predicate, "", predicate.arity(), thinning * std::array{0.1, 0.5, 0.95, 1.0}[random_.below(4)]);
    }
  }

  std::string rule() {
    used_.clear();
    const bool hard = chance(0.3);
    std::string filters;
    const std::string body = chance(0.5) ? clause() : linear(filters);
    return fmt::format("{}{}{}{}", hard ? "" : "1: ", body, hard ? " ." : "", filters);
  }

  std::vector<std::string> domain;

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_.below(choices.size())]; }

  void fill(const rules::Predicate& predicate, const std::string& prefix, std::size_t left, double density) {
    if (left > 0) {
      for (const auto& constant : domain) fill(predicate, prefix + constant + ",", left - 1, density);
    } else if (chance(density)) {
      const auto partition = predicate.name >= "D" && chance(0.7) ? Partition::targets : Partition::observations;
      add(facts, predicate.name, partition, prefix + pick({"=0", "=0.3", "=0.7", "=0.85", "=1", "=1"}));
    }
  }

  /// A term that binds may bring a new variable.
  std::string term(bool binds) {
    if (chance(0.1) || (!binds && used_.empty())) return fmt::format("'{}'", pick(domain));
    if (binds) used_.emplace_back(1, variables_[random_.below(variables_.size())]);
    return binds ? used_.back() : pick(used_);
  }

  std::string atom(std::size_t predicates, const std::function<std::string()>& argument) {
    const rules::Predicate& predicate = schema.predicates[random_.below(predicates)];
    std::vector<std::string> arguments(predicate.arity());
    std::ranges::generate(arguments, argument);
    return fmt::format("{}({})", predicate.name, fmt::join(arguments, ", "));
  }

  std::string comparison(const std::string& left) {
    const std::string sign = pick({"!=", "!=", "==", "%"});
    return fmt::format("({} {} {})", left, sign, term(false));
  }

  std::string clause() {
    std::vector<std::string> literals(1 + random_.below(3));
    for (auto& literal : literals) literal = fmt::format("!{}", atom(5, [&] { return term(true); }));
    for (std::size_t i = random_.below(3); i > 0; --i) literals.push_back(atom(5, [&] { return term(false); }));
    if (!used_.empty() && chance(0.3)) literals.push_back(fmt::format("!{}", comparison(pick(used_))));
    return fmt::format("{}", fmt::join(literals, " | "));
  }

  std::string condition(const std::string& variable, int depth) {
    if (depth > 0 && chance(0.4)) {
      const std::array sides{condition(variable, depth - 1), condition(variable, depth - 1)};
      return fmt::format("({} {} {})", sides[0], pick({"&", "|"}), sides[1]);
    }
    if (chance(0.1)) return comparison(variable);
    const std::string positive = atom(3, [&] { return chance(0.6) ? variable : term(false); });
    return fmt::format("{}{}", chance(0.2) ? "!" : "", positive);
  }

  std::string linear(std::string& filters) {
    std::vector<std::string> summed;
    const auto argument = [&] {
      if (summed.size() == 2 || chance(0.65)) return term(true);
      return fmt::format("+{}", summed.emplace_back(fmt::format("S{}", summed.size())));
    };
    std::vector<std::string> items(1 + random_.below(3));
    for (auto& item : items) {
      item = pick({"", "", "2 * ", "-1 * ", "-0.5 * ", "0 * "});
      item += atom(5, argument);
      if (!summed.empty() && chance(0.3)) item += fmt::format(" / @Max[1, |{}|]", pick(summed));
    }
    if (!used_.empty() && chance(0.2)) items.push_back(comparison(pick(used_)));
    for (const auto& variable : summed) {
      if (chance(0.6)) filters += fmt::format(" {{{}: {}}}", variable, condition(variable, 2));
    }
    return fmt::format("{} {}", fmt::join(items, " + "), pick({"<= 1", ">= 0.5", "= 1", "<= 0"}));
  }

  Random random_;
  std::string variables_;
  std::vector<std::string> used_;
};

/// Returns the number of rows compared.
std::size_t compare_with_brute_force(RandomModel model, int rules) {
  const Database database = model.database();
  std::size_t compared = 0;
  for (int i = 0; i < rules; ++i) {
    const std::string text = model.rule();
    SCOPED_TRACE(text);
    const auto parsed = model.parse(text);
    const Options options{.skip_missing_targets = i % 2 == 0};
    BruteForce expected(model, parsed.at(0), model.domain, options.skip_missing_targets);
    if (expected.fails) {
      EXPECT_THAT([&] { ground(database, parsed, options); }, ThrowsMessage<InputError>(HasSubstr("neither a target")));
      continue;
    }
    const Grounding grounding = ground(database, parsed, options);
    auto rows = row_texts(database, grounding.program);
    std::ranges::sort(rows);
    std::ranges::sort(expected.rows);
    EXPECT_EQ(rows, expected.rows);
    if (expected.violations == 0) {
      EXPECT_THAT(grounding.warnings, IsEmpty());
    } else {
      EXPECT_THAT(grounding.warnings, ElementsAre(HasSubstr(fmt::format("in {} ground rule", expected.violations))));
    }
    compared += rows.size();
  }
  return compared;
}

TEST(Property, SmallModelsAgreeWithBruteForce) {
  std::size_t compared = 0;
  for (int seed = 0; seed < 80; ++seed) compared += compare_with_brute_force(RandomModel(seed, 4, "WXYZ"), 20);
  EXPECT_GT(compared, 5000);
}

/// Wide enough for long sums, guiding filters, a choice of sources and slices.
TEST(Property, WideModelsAgreeWithBruteForce) {
  std::size_t compared = 0;
  for (int seed = 0; seed < 8; ++seed) {
    compared += compare_with_brute_force(RandomModel(seed, 36, "X"), 16);
    compared += compare_with_brute_force(RandomModel(seed, 18, "XY"), 6);
  }
  EXPECT_GT(compared, 500);
}

}  // namespace
}  // namespace deephinge::ground
