// Rule text to checked rules. Errors are InputErrors that show the file, the line and a caret.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "deephinge/rules/places.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::rules {

inline constexpr std::size_t kMaxRuleBytes = 65536;  ///< Of one rule, comments inside it included.
inline constexpr std::size_t kMaxRuleAtoms = 256;    ///< Atoms and comparisons of one rule, its filters included.
inline constexpr std::size_t kMaxRuleOperators = 1024;
inline constexpr std::size_t kMaxNesting = 64;  ///< Brackets and signs within one another.

/// Any number of rules. `start` is the place of the text's first character.
std::vector<Rule> parse_rules(std::string_view text, const Location& start, const Schema& schema, const Warn& warn);

/// Exactly one rule.
Rule parse_rule(std::string_view text, const Location& start, const Schema& schema, const Warn& warn);

/// Finds the place of a byte of the rule text.
using Locator = std::function<Excerpt(std::size_t offset)>;

/// Exactly one rule whose text is not spelt so in its file, such as a JSON string with escapes.
Rule parse_embedded_rule(std::string_view text, const Locator& locator, const Schema& schema, const Warn& warn);

/// Removes, with a warning, each rule that equals an earlier one in all but its weight.
void drop_repeated_rules(std::vector<Rule>& rules, const Warn& warn);

}  // namespace deephinge::rules
