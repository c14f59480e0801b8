#include "syntax.hpp"

#include <algorithm>
#include <cctype>

namespace deephinge::rules {
namespace {

struct Spelling {
  std::string_view found;
  std::string_view meant;
};

/// What word processors and papers put for the language's characters.
constexpr Spelling kTypographic[] = {
    {"‘", "'"},  {"’", "'"},  {"`", "'"},  {"“", "\""}, {"”", "\""}, {"¬", "!"},  {"∼", "~"},  {"∧", "&"},  {"∨", "|"},
    {"→", "->"}, {"⇒", "->"}, {"⟹", "->"}, {"←", "<-"}, {"⇐", "<-"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"−", "-"},
    {"–", "-"},  {"—", "-"},  {"×", "*"},  {"·", "*"},  {"∗", "*"},  {"²", "^2"}, {"ˆ", "^"}};

/// Likely slips, by what they start with.
constexpr Spelling kSlips[] = {{"==", "'==' compares terms, and an arithmetic rule is written with '='"},
                               {"!=", "'!=' compares terms, not atoms"},
                               {"->", "a rule has one arrow, outside all brackets"},
                               {"<=", "a rule has one relation, outside all brackets"},
                               {">=", "a rule has one relation, outside all brackets"},
                               {"<", "the relations are =, <= and >=, and terms are ordered with %"},
                               {">", "the relations are =, <= and >=, the arrow is ->, and terms are ordered with %"},
                               {"@", "the functions are @Min and @Max"},
                               {"^", "the power comes last but for filters, and only in a weighted rule"},
                               {",", "join atoms with '&', and write decimals with a point"},
                               {";", "a weighted rule needs no ending, and a hard one ends with a period"},
                               {"!", "an arithmetic rule has no negation, so write 1 - A(X)"}};

bool is_word_byte(unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; }

std::string_view first_word(std::string_view text) {
  const auto size = std::find_if_not(text.begin(), text.end(), is_word_byte) - text.begin();
  return text.substr(0, std::max<std::size_t>(size, 1));
}

}  // namespace

void fail_expecting(std::string_view expected, std::string_view rest, const Source& source) {
  if (rest.empty()) {
    const auto end = source.text.substr(source.text.find_last_not_of(" \t\r\n") + 1);
    source.fail(end, "expected {}, but the text ends", expected);
  }
  for (const auto& [found, meant] : kTypographic) {
    if (rest.starts_with(found)) source.fail(rest, "{} is a typographic character; type {} instead", found, meant);
  }
  for (const auto& [found, meant] : kSlips) {
    if (rest.starts_with(found)) source.fail(rest, "expected {}, found '{}'; {}", expected, found, meant);
  }
  source.fail(rest, "expected {}, found {}", expected, quote(first_word(rest)));
}

}  // namespace deephinge::rules
