// A rule as it was written. One tree serves logical and arithmetic rules, so the grammar never has to guess which it
// is reading, and what is out of place can be explained afterwards.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "deephinge/rules/parse.hpp"

namespace deephinge::rules {

enum class Syntax {
  // Parts of a rule.
  rule,
  weight,
  power,
  period,
  filter,
  // Terms.
  variable,
  summed,
  constant,
  // Operands. An atom's and an extremum's children are their arguments.
  atom,
  number,
  cardinality,
  minimum,
  maximum,
  brackets,
  // Prefix operators.
  negation,
  negative,
  // Infix operators, each with two children.
  same,
  different,
  before,
  times,
  divided,
  plus,
  minus,
  conjunction,
  disjunction,
  implies,
  implied_by,
  at_most,
  at_least,
  equal,
};

struct Node {
  Syntax kind = Syntax::rule;
  std::string_view token;  ///< Points into the text.
  std::vector<Node> children;

  const Node& operator[](std::size_t child) const { return children[child]; }
  bool compares() const { return kind == Syntax::same || kind == Syntax::different || kind == Syntax::before; }
  bool relates() const { return kind == Syntax::at_most || kind == Syntax::at_least || kind == Syntax::equal; }
  const Node& unbracketed() const { return kind == Syntax::brackets ? children[0].unbracketed() : *this; }
};

struct Tree {
  Node root;         ///< Its children: [weight] formula [power] [period] filters.
  std::string text;  ///< The tokens after the weight and its colon, with one space wherever there was a gap.
};

/// The text being parsed, and messages about places in it.
struct Source {
  std::string_view text;
  const Locator& locator;
  const Warn& warn;

  Excerpt place(std::string_view token) const { return locator(token.data() - text.data()); }

  template <class... Arguments>
  [[noreturn]] void fail(std::string_view token, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) const {
    place(token).fail(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
};

/// Removes white space and comments from the front of `rest`, a part of the source.
void skip_gap(std::string_view& rest, const Source& source);

/// Removes one rule and the gap after it from the front of `rest`.
Tree read_tree(std::string_view& rest, const Source& source);

/// Fails at the front of `rest`, saying what should be there, or what to type for a typographic character that is.
[[noreturn]] void fail_expecting(std::string_view expected, std::string_view rest, const Source& source);

}  // namespace deephinge::rules
