// The small models in cases/. Their values are PSL 2.4.0's, except where expected.json says that we differ on purpose.
#include <regex>
#include <set>

#include "psl/runs.hpp"

namespace deephinge::test {
namespace {

std::filesystem::path case_folder(const std::string& name = {}) { return source_folder() / "tests/psl/cases" / name; }

Words case_names() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(case_folder())) {
    if (entry.is_directory()) names.insert(entry.path().filename());
  }
  return {names.begin(), names.end()};
}

/// "Positive Class AUPRC" is positive_auprc, and "CategoricalEvaluator" is categorical.
std::string own_name(std::string name) {
  name = std::regex_replace(name, std::regex("Class |Categorical |Evaluator"), "");
  for (auto& letter : name) letter = letter == ' ' ? '_' : static_cast<char>(std::tolower(letter));
  return name;
}

/// A listed ground rule's words in any order, as PSL orders a clause's atoms by their hashes. Its arithmetic is in
/// 32 bits, so 0.050000004 counts as 0.05.
std::multiset<std::string> words_of(const std::string& line) {
  static const std::regex rounding(R"((\.\d*[1-9])0{5,}\d\b)");
  std::istringstream stream(std::regex_replace(line, rounding, "$1"));
  return {std::istream_iterator<std::string>(stream), {}};
}

class Case : public PslProject, public testing::WithParamInterface<std::string> {
 protected:
  void expect_values(const std::string& predicate, const json& rows) const {
    const auto values = values_in(output / (predicate + ".txt"));
    ASSERT_EQ(values.size(), rows.size()) << predicate;
    for (const auto& row : rows) {
      std::string arguments = row[0];
      for (std::size_t i = 1; i + 1 < row.size(); ++i) arguments += '\t' + row[i].get<std::string>();
      EXPECT_NEAR(values.at(arguments), row.back(), 1e-3) << predicate << ' ' << arguments;
    }
  }

  void expect_ground_rules(const std::string& listing) const {
    std::multiset<std::multiset<std::string>> ours;
    std::multiset<std::multiset<std::string>> theirs{words_of("Weight Squared? Rule")};
    for (const auto& line : lines_of(listing)) ours.insert(words_of(line));
    for (const auto& line : lines_of(read_file(folder / "ground_rules.txt"))) theirs.insert(words_of(line));
    EXPECT_EQ(ours, theirs);
  }

  const std::filesystem::path folder = case_folder(GetParam());
  const json expected = json::parse(read_file(folder / "expected.json"));
};

TEST_P(Case, GivesTheExpectedAnswer) {
  const auto ended =
      run({"--config", folder / "model.json", "--output", output, "--groundrules", "-D", "inference.normalize=false"});
  if (expected.contains("error")) {
    EXPECT_TRUE(ends(ended, GetParam() == "err_infeasible" ? 3 : 2, {"error: ", "model.json:"})) << expected["error"];
    return;
  }
  ASSERT_TRUE(ends(ended, 0));
  for (const auto& [predicate, rows] : expected["targets"].items()) expect_values(predicate, rows);
  const auto summary = summary_in(output);
  EXPECT_NEAR(summary["energy"], expected["energy"], 1e-3 * std::max(1.0, expected["energy"].get<double>()));
  const auto evaluations = expected.value("evaluations", json::object());
  for (const auto& [evaluator, figures] : evaluations.items()) {
    for (const auto& [figure, value] : figures.items()) {
      EXPECT_NEAR(summary["metrics"].front().at(own_name(evaluator)).at(own_name(figure)), value, 1e-5) << figure;
    }
  }
  // In these, PSL also lists the absent atoms of a closed predicate's sum, which are 0.
  if (GetParam() == "sum_cardinality_closed" || GetParam() == "sum_no_match") return;
  if (std::filesystem::exists(folder / "ground_rules.txt")) expect_ground_rules(ended.out);
}

INSTANTIATE_TEST_SUITE_P(Psl, Case, testing::ValuesIn(case_names()), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace deephinge::test
