// Text tables as people save them. A tab-separated file that PSL reads is read as PSL reads it; other separators,
// quoting, titles and headers are accepted where only one reading fits.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "deephinge/data/facts.hpp"

namespace deephinge::data {

using Cells = std::span<const std::string_view>;

struct Dialect {
  char separator = '\t';  ///< A space stands for any run of white space.
  bool quoted = false;    ///< Whether cells are trimmed and may be in double quotes, as spreadsheets write them.

  /// Whether 1,234 is surely a fraction.
  bool decimal_comma() const { return separator == ';'; }
};

/// Splits text into lines and cells. Blank lines, and empty cells at the end of a line, are left out.
class RowReader {
 public:
  RowReader(std::string_view text, Dialect dialect) : rest_(text), dialect_(dialect) {}

  /// Moves to the next row, if there is one.
  bool next();

  std::string_view line() const { return line_; }
  /// Valid until the next row.
  Cells cells() const { return cells_; }
  /// Whether a quote of this row is not closed at the end of its cell.
  bool broken() const { return broken_; }

 private:
  void split_plain(std::string_view line);
  void split_quoted(std::string_view line);
  std::string_view unquote(std::string_view& rest);

  std::string_view rest_;
  Dialect dialect_;
  std::string_view line_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  bool broken_ = false;
};

/// The finite number that a cell holds, or NaN. Not an optional, which costs a tenth of the time of reading a file.
double number_or_nan(std::string_view cell, bool decimal_comma);

inline bool is_number(std::string_view cell, bool decimal_comma) {
  return !std::isnan(number_or_nan(cell, decimal_comma));
}

/// What each row of a file should hold: ids, then numbers.
struct Columns {
  std::string owner;  ///< The predicate, for messages.
  std::vector<rules::ArgumentType> ids;
  std::size_t fewest_numbers = 0;
  std::size_t most_numbers = 1;
};

/// A file's text, and how to read it as judged from its first lines. Rows themselves are left to the caller to check.
class TableFile {
 public:
  /// Warns of lines that it skips. Throws InputError if the file cannot be read, or can be read in two ways.
  TableFile(const std::filesystem::path& path, const Columns& columns, const Warn& warn);

  Dialect dialect() const { return dialect_; }
  /// The number of cells that every row should have.
  std::size_t width() const { return width_; }
  /// The text below any title and header.
  std::string_view body() const { return std::string_view(text_).substr(body_offset_); }
  /// Whether the body's first line lost a leading tab, and so an empty cell, when it was trimmed.
  bool starts_with_tab() const { return body_offset_ > 0 && text_[body_offset_ - 1] == '\t'; }
  /// The body as whole lines, in one piece for each thread if it is large.
  std::vector<std::string_view> pieces() const;
  /// Where a line of the body is. Takes time in proportion to its offset.
  Location where(std::string_view line) const;
  /// Throws InputError about that line.
  [[noreturn]] void refuse(std::string_view line, std::string_view problem) const;

 private:
  std::string name_;
  std::string text_;
  std::size_t body_offset_ = 0;
  Dialect dialect_;
  std::size_t width_ = 0;
};

/// Adds a row of arguments and an optional value, or says what is wrong with it and leaves the table unfit for use.
std::optional<std::string> add_row(Cells cells, const rules::Predicate& predicate, Dialect dialect, Table& table,
                                   Symbols& symbols);

/// Rows whose constants belong to a table of symbols of their own, so that threads can read side by side.
struct TablePiece {
  Table table;
  Symbols symbols;
};

/// A file of a predicate's atoms, read on all threads. Throws InputError for its first bad row.
std::vector<TablePiece> read_table(const std::filesystem::path& path, const rules::Predicate& predicate,
                                   const Warn& warn);

/// Appends the rows, interning constants in the order in which they first appear, wherever the pieces were cut.
void append_pieces(std::vector<TablePiece> pieces, Table& table, Symbols& symbols);

/// Where a row of such a file is. If the file has fewer rows, gives nothing and subtracts their number from `row`.
std::optional<Location> locate_row(const std::filesystem::path& path, const rules::Predicate& predicate,
                                   std::size_t& row);

}  // namespace deephinge::data
