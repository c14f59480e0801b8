// Small projects, and the reading of what a run wrote.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "deephinge/base/random.hpp"
#include "support/program.hpp"

namespace deephinge::test {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// A file of predictions, by the arguments with their tabs.
inline std::map<std::string, double> values_in(const std::filesystem::path& file) {
  std::map<std::string, double> values;
  for (const auto& line : lines_of(read_file(file))) {
    values[line.substr(0, line.rfind('\t'))] = std::stod(line.substr(line.rfind('\t') + 1));
  }
  return values;
}

/// A project in a scratch folder, with an output folder beside it.
class PslProject : public testing::Test {
 protected:
  Ended run_model(const std::string& yaml, const Words& more = {}) {
    scratch.write("model.yaml", yaml);
    return run(Words{"--config", model, "--output", output} + more);
  }

  /// Households of linked people, of whom some have a known opinion: `households` independent examples.
  std::string write_households(std::size_t households, std::size_t people) {
    Random random(7);
    std::map<std::string, std::string> files;
    for (std::size_t person = 0; person < households * people; ++person) {
      const std::size_t next = person - person % people + (person + 1) % people;
      files["ties.tsv"] += fmt::format("p{}\tp{}\t{:.3f}\n", person, next, random.uniform(0.7, 1));
      for (const char* party : {"red", "green", "blue"}) {
        files["hints.tsv"] += fmt::format("p{}\t{}\t{:.3f}\n", person, party, random.uniform(0.01, 0.99));
        files["targets.tsv"] += fmt::format("p{}\t{}\n", person, party);
        files["truth.tsv"] += fmt::format("p{}\t{}\t{:d}\n", person, party, party[0] == "rgb"[person / people % 3]);
      }
    }
    for (const auto& [name, text] : files) scratch.write(name, text);
    return scratch.write("model.yaml", R"(
rules:
  - "2: Hint(P, C) & Popular(C) -> Votes(P, C) ^2"
  - "1: Tie(P, Q) & Votes(P, C) -> Votes(Q, C) ^2"
  - "0.2: !Votes(P, C) ^2"
  - "Votes(P, +C) = 1 ."
predicates:
  Popular/1: {observations: [[red, 1], [green, 0.9], [blue, 0.8]]}
  Hint/2: {observations: [hints.tsv]}
  Tie/2: {observations: [ties.tsv]}
  Votes/2: {targets: [targets.tsv], truth: [truth.tsv], evaluations: [CategoricalEvaluator]}
)");
  }

  Scratch scratch;
  const std::filesystem::path model = scratch / "model.yaml";
  const std::filesystem::path output = scratch / "output";
};

/// Passes if the program ended with this code and its messages have all these parts.
inline testing::AssertionResult ends(const Ended& ended, int code, const Words& parts = {}) {
  const auto said = [&](const std::string& part) { return ended.err.find(part) != std::string::npos; };
  return testing::AssertionResult(ended.code == code && std::ranges::all_of(parts, said))
         << "exit " << ended.code << ": " << ended.err;
}

}  // namespace deephinge::test
