// Titles and headers. A line is skipped only if it cannot be data, or if two signs agree that it is not.
#include <absl/strings/ascii.h>
#include <algorithm>
#include <cctype>

#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

constexpr std::size_t kLongestPreamble = 20;

/// Each list has a space on both sides of every word.
constexpr std::string_view kColumnWords =
    " arg argument col column field key id ids name from to source target src dst head tail subject object node entity "
    "user item person label class category index value truth ";
constexpr std::string_view kValueWords = " na n/a nan null none nil inf infinity true false yes no missing unknown ";

bool is_listed(const std::string& word, std::string_view list) {
  return list.find(' ' + absl::AsciiStrToLower(word) + ' ') != std::string_view::npos;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether a cell could name a column, rather than be a number or an attempt at one.
bool is_label(const std::string& cell) {
  const std::string_view text = trim(cell);
  return !text.empty() && !is_digit(text[0]) && std::string_view("+-.,?").find(text[0]) == std::string_view::npos &&
         !is_listed(std::string(text), kValueWords);
}

/// Such as "source", "arg1" or "user_id".
bool is_column_word(std::string cell) {
  cell.erase(cell.find_last_not_of("0123456789_ ") + 1);
  return is_listed(cell, kColumnWords) || cell.ends_with("_id") || cell.ends_with("Id") || cell.ends_with("ID");
}

/// With each run of digits as one zero.
std::string pattern_of(std::string cell) {
  std::replace_if(cell.begin(), cell.end(), is_digit, '0');
  cell.erase(std::unique(cell.begin(), cell.end(), [](char left, char right) { return left == '0' && right == '0'; }),
             cell.end());
  return cell;
}

/// Whether every cell is a label, and none is like the data below it: "user7" is like "user12".
bool labels_columns(const SampleRow& row, std::span<const SampleRow> below) {
  if (!std::ranges::all_of(row.cells, is_label)) return false;
  return std::ranges::none_of(below, [&](const SampleRow& other) {
    return other.fits &&
           std::ranges::find_first_of(row.cells, other.cells, {}, pattern_of, pattern_of) != row.cells.end();
  });
}

bool only_numbers(std::span<const SampleRow> rows) {
  const auto numeric = [](const std::string& cell) { return is_number(cell, false); };
  return rows.size() > 1 &&
         std::ranges::all_of(rows, [&](const SampleRow& row) { return std::ranges::all_of(row.cells, numeric); });
}

bool is_remark(const SampleRow& row) { return row.line.starts_with('#') || row.line.starts_with("sep="); }

/// Whether single cells stand above a blank line and then a table with numbers, whose first row is surely data.
bool are_titles(std::span<const SampleRow> above, const SampleRow& first, const Columns& columns) {
  const auto has_numbers =
      first.cells.size() > columns.ids.size() || std::ranges::count(columns.ids, rules::ArgumentType::text) == 0;
  return has_numbers && std::count(above.back().line.data(), first.line.data(), '\n') > 1 &&
         std::ranges::all_of(above,
                             [](const SampleRow& row) { return row.cells.size() == 1 && is_label(row.cells[0]); });
}

}  // namespace

Preamble find_preamble(const Sample& sample, const Columns& columns) {
  const std::span rows = sample.rows;
  const std::size_t first = std::ranges::find(rows, true, &SampleRow::fits) - rows.begin();
  if (first == rows.size() || first > kLongestPreamble) return {};
  const auto above = rows.first(first);
  const auto full_width = [&](const SampleRow& row) { return row.cells.size() == sample.width; };

  // A header that cannot be data, since it has words where numbers belong.
  if (first > 0 && full_width(above.back()) && labels_columns(above.back(), rows.subspan(first))) {
    const auto bad_data = [&](const SampleRow& row) { return full_width(row) && !is_label(row.cells[0]); };
    return {std::ranges::any_of(above, bad_data) ? 0 : first};
  }
  const bool remarks = std::ranges::all_of(above, is_remark) || are_titles(above, rows[first], columns);

  // Where all columns are text, a header is also a valid row.
  const auto below = rows.subspan(first + 1);
  if (sample.width == columns.ids.size() && !below.empty() && labels_columns(rows[first], below)) {
    const int signs = static_cast<int>(std::ranges::all_of(rows[first].cells, is_column_word)) +
                      static_cast<int>(only_numbers(below));
    if (signs + static_cast<int>(!remarks) >= 2) return {first + 1};
    return {remarks ? first : 0, signs > 0};
  }
  return {remarks ? first : 0};
}

}  // namespace deephinge::data
