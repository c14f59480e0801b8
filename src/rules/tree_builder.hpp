// What the grammar's actions do, and the PEGTL combinators that call them.
#pragma once

#include <algorithm>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/normal.hpp>
#include <tao/pegtl/rules.hpp>

#include "syntax.hpp"

namespace deephinge::rules::grammar {

namespace peg = tao::pegtl;

/// A stack of unfinished nodes, with the rule's own at the bottom.
struct Builder {
  const Source& source;
  std::vector<Node> stack;
  std::string text;
  const char* last_token_end = nullptr;
  std::size_t atoms = 0;
  std::size_t operators = 0;
  std::size_t depth = 0;

  std::string_view start() const { return stack.front().token; }

  void print(std::string_view token) {
    if (!text.empty() && token.data() != last_token_end) text += ' ';
    text += token;
    last_token_end = token.data() + token.size();
    if (static_cast<std::size_t>(last_token_end - start().data()) > kMaxRuleBytes) {
      source.fail(start(), "the rule is longer than the limit of {} bytes; split it", kMaxRuleBytes);
    }
  }

  void push(Syntax kind, std::string_view token) {
    print(token);
    stack.push_back({.kind = kind, .token = token});
    if ((kind == Syntax::atom || stack.back().compares()) && ++atoms > kMaxRuleAtoms) {
      source.fail(token, "the rule has more than the limit of {} atoms; use a sum, or split it", kMaxRuleAtoms);
    }
    if (kind >= Syntax::minimum && ++operators > kMaxRuleOperators) {
      source.fail(token, "the rule has more than the limit of {} operators and brackets; split it", kMaxRuleOperators);
    }
  }

  /// Pushes an operator that takes the node before it as its first child.
  void push_infix(Syntax kind, std::string_view token) {
    push(kind, token);
    std::swap(stack.back(), stack[stack.size() - 2]);
    attach(token);
  }

  /// Makes the top node the last child of the one below it.
  void attach(std::string_view /*matched*/) {
    stack[stack.size() - 2].children.push_back(std::move(stack.back()));
    stack.pop_back();
  }

  void end_weight(std::string_view /*matched*/) { text.clear(); }
};

template <auto method, Syntax... kind>
struct Call {
  template <class Input>
  static void apply(const Input& input, Builder& builder) {
    (builder.*method)(kind..., input.string_view());
  }
};

template <class Rule, auto method, Syntax... kind>
using On = peg::if_apply<Rule, Call<method, kind...>>;

template <class Rule>
using Child = On<Rule, &Builder::attach>;

template <std::size_t size>
struct Words {
  char text[size]{};
  constexpr Words(const char (&words)[size]) { std::copy_n(words, size, text); }
};

/// Fails the parse with a message. Inside a lookahead it only fails to match.
template <Words expected>
struct Missing {
  using rule_t = Missing;
  using subs_t = peg::empty_list;

  template <peg::apply_mode applying, peg::rewind_mode, template <class...> class, template <class...> class,
            class Input>
  static bool match(Input& input, Builder& builder) {
    if (applying == peg::apply_mode::nothing) return false;
    fail_expecting(expected.text, {input.current(), input.size()}, builder.source);
  }
};

template <class Rule, Words expected>
using Expect = peg::sor<Rule, Missing<expected>>;

/// Every cycle of the grammar passes through this, which bounds the depth of the recursion.
template <class Rule>
struct Nested {
  using rule_t = Nested;
  using subs_t = peg::type_list<Rule>;

  template <peg::apply_mode applying, peg::rewind_mode rewinding, template <class...> class Action,
            template <class...> class Control, class Input>
  static bool match(Input& input, Builder& builder) {
    if (++builder.depth > kMaxNesting) {
      builder.source.fail({input.current(), input.size()}, "brackets and signs nest deeper than the limit of {}",
                          kMaxNesting);
    }
    const bool matched = Control<Rule>::template match<applying, rewinding, Action, Control>(input, builder);
    --builder.depth;
    return matched;
  }
};

/// Matches, consuming nothing, before the first token of a line.
struct OnNewLine {
  using rule_t = OnNewLine;
  using subs_t = peg::empty_list;

  template <peg::apply_mode, peg::rewind_mode, template <class...> class, template <class...> class, class Input>
  static bool match(Input& input, Builder& builder) {
    const char* before = input.current();
    while (before != builder.start().data() && (before[-1] == ' ' || before[-1] == '\t')) --before;
    return before != builder.start().data() && (before[-1] == '\n' || before[-1] == '\r');
  }
};

}  // namespace deephinge::rules::grammar
