// Lines, cells and numbers.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

/// Removes and returns the text before the first mark, and removes the mark.
std::string_view cut_at(std::string_view& rest, std::size_t mark) {
  const std::string_view before = rest.substr(0, mark);
  rest.remove_prefix(std::min(before.size() + 1, rest.size()));
  return before;
}

double plain_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(number) ? number : NAN;
}

std::string with_decimal_point(std::string_view cell, bool decimal_comma) {
  std::string text(trim(cell));
  if (decimal_comma) std::replace(text.begin(), text.end(), ',', '.');
  return text;
}

}  // namespace

bool RowReader::next() {
  std::string_view line;
  while (line.empty() && !rest_.empty()) {
    line = trim(cut_at(rest_, rest_.find('\n')));
    cells_.clear();
    if (dialect_.quoted) {
      split_quoted(line);
    } else {
      split_plain(line);
    }
    if (cells_.empty()) line = {};
  }
  line_ = line;
  return !line.empty();
}

void RowReader::split_plain(std::string_view line) {
  while (!line.empty()) {
    const std::string_view cell = cut_at(line, line.find(dialect_.separator));
    cells_.emplace_back(cell.data(), cell.size());  // A copy of the view would wait on its two halves in memory.
  }
}

void RowReader::split_quoted(std::string_view line) {
  broken_ = false;
  unquoted_.clear();
  unquoted_.reserve(line.size());  // Cells point into it, so it must not move.
  const bool spaced = dialect_.separator == ' ';
  const std::string_view separators = spaced ? " \t" : std::string_view(&dialect_.separator, 1);
  for (std::string_view rest = line; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(spaced ? " \t" : " "), rest.size()));
    const bool in_quotes = rest.starts_with('"');
    const std::string_view inside = in_quotes ? unquote(rest) : std::string_view();
    const std::string_view bare = trim(cut_at(rest, rest.find_first_of(separators)));
    broken_ |= in_quotes && !bare.empty();
    cells_.push_back(in_quotes ? inside : bare);
  }
  while (!broken_ && !cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

std::string_view RowReader::unquote(std::string_view& rest) {
  const std::size_t start = unquoted_.size();
  while (true) {
    rest.remove_prefix(1);
    const std::size_t close = rest.find('"');
    broken_ |= close == std::string_view::npos;
    unquoted_ += cut_at(rest, close);
    if (!rest.starts_with('"')) break;
    unquoted_ += '"';
  }
  return std::string_view(unquoted_).substr(start);
}

double number_or_nan(std::string_view cell, bool decimal_comma) {
  if (const double number = plain_number(cell); !std::isnan(number)) return number;
  const std::string text = with_decimal_point(cell, decimal_comma);
  return plain_number(std::string_view(text).substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
}

std::optional<std::string> numeric_id(std::string_view cell, rules::ArgumentType type, Dialect dialect) {
  std::string text = with_decimal_point(cell, dialect.decimal_comma());
  // Data frames write a column of integers as 7.0 once it has held a missing value.
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return rules::canonical_constant(text, type);
}

}  // namespace deephinge::data
