// A small model to ground, written inline, and its rows as text.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "deephinge/ground/describe.hpp"
#include "deephinge/ground/ground.hpp"
#include "deephinge/rules/parse.hpp"

namespace deephinge::ground {

using data::Partition;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

struct Model {
  /// Declarations such as "Cue/1 Link/2".
  explicit Model(const std::string& declarations, rules::ArgumentType type = rules::ArgumentType::text) {
    std::istringstream words(declarations);
    for (std::string word; words >> word;) {
      const std::size_t slash = word.find('/');
      schema.predicates.push_back({word.substr(0, slash), std::vector(std::stoul(word.substr(slash + 1)), type)});
    }
    facts = data::Facts(schema);
  }

  PredicateId id(std::string_view name) const { return schema.find(name).value_or(PredicateId{}); }

  /// Rows such as "a,b=0.5 a,c"; the value is 1 if none is given.
  void add(data::Facts& to, std::string_view name, Partition partition, const std::string& rows) {
    std::istringstream words(rows);
    for (std::string word; words >> word;) {
      const std::size_t equals = word.find('=');
      std::istringstream cells(word.substr(0, equals));
      std::vector<data::Constant> arguments;
      for (std::string cell; std::getline(cells, cell, ',');) arguments.push_back(symbols.intern(cell));
      to.at(id(name), partition).add(arguments, equals == std::string::npos ? 1 : std::stod(word.substr(equals + 1)));
    }
  }
  void observe(std::string_view name, const std::string& rows) { add(facts, name, Partition::observations, rows); }
  void target(std::string_view name, const std::string& rows) { add(facts, name, Partition::targets, rows); }

  Database database() const { return {schema, symbols, facts}; }
  std::vector<rules::Rule> parse(std::string_view text) const {
    return rules::parse_rules(text, {"model.psl", 1, 1}, schema, [](const std::string&) {});
  }
  Grounding ground(std::string_view text, const Options& options = {}) const {
    return deephinge::ground::ground(database(), parse(text), options);
  }
  std::vector<std::string> rows(std::string_view text, const Options& options = {}) const;

  rules::Schema schema;
  data::Symbols symbols;
  data::Facts facts;
};

/// A row such as "-1 Lit(a) +0.9", with its terms in the order of their names.
inline std::string row_text(const std::map<std::string, double>& terms, double constant) {
  // Rounded off the grid of short decimals, so that the order of a sum does not show.
  const auto rounded = [](double value) { return std::round(value * 1e6 + 0.1234) / 1e6 + 0.0; };
  std::string text;
  for (const auto& [atom, coefficient] : terms) text += fmt::format("{:+} {} ", rounded(coefficient), atom);
  return text + fmt::format("{:+}", rounded(constant));
}

inline std::vector<std::string> row_texts(const Database& database, const solve::Program& program) {
  std::vector<std::string> texts;
  for (std::size_t row = 0; row < program.rows(); ++row) {
    std::map<std::string, double> terms;
    for (std::size_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
      const auto [predicate, arguments] = database.atom(program.columns[term]);
      std::string atom = data::atom_text(database.schema()[predicate].name, arguments, database.symbols());
      std::erase_if(atom, [](char letter) { return letter == '\'' || letter == ' '; });
      EXPECT_TRUE(terms.emplace(atom, program.coefficients[term]).second) << atom << " is in a row twice";
    }
    texts.push_back(row_text(terms, program.constants[row]));
  }
  return texts;
}

inline std::vector<std::string> Model::rows(std::string_view text, const Options& options) const {
  return row_texts(database(), ground(text, options).program);
}

inline bool same_program(const solve::Program& one, const solve::Program& other) {
  const auto fields = [](const solve::Program& p) {
    return std::tie(p.variables, p.inputs, p.kinds, p.groups, p.constants, p.starts, p.columns, p.coefficients);
  };
  return fields(one) == fields(other);
}

/// Cue(a) = 0.9, Cue(b) = 0.6 and Cue(c) = 0; the targets Lit(a), Lit(b) and Lit(c); Aux and Link left to the test.
inline Model cue_model() {
  Model model("Cue/1 Aux/1 Link/2 Lit/1");
  model.observe("Cue", "a=0.9 b=0.6 c=0");
  model.target("Lit", "a b c");
  return model;
}

}  // namespace deephinge::ground
