// Works out from a table's first lines how it is separated and where its data starts.
#pragma once

#include "deephinge/data/table_file.hpp"

namespace deephinge::data {

/// Without white space and control characters at either end, as PSL trims a line.
inline std::string_view trim(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

inline bool is_truth_value(double value) { return value >= 0 && value <= 1; }

/// The canonical spelling of a cell that holds a number of this type.
std::optional<std::string> numeric_id(std::string_view cell, rules::ArgumentType type, Dialect dialect);

struct SampleRow {
  std::string_view line;
  std::vector<std::string> cells;
  bool fits = false;  ///< Whether it could be a row of data.
};

/// The first lines of a file, read in one dialect.
struct Sample {
  Dialect dialect;
  std::vector<SampleRow> rows;
  std::size_t width = 0;    ///< The commonest among the rows that could be data; only rows of this width fit.
  std::size_t fitting = 0;  ///< The number of rows that fit.
};

/// The sample in the dialect that fits best. Throws InputError if two fit equally.
Sample choose_dialect(std::string_view text, const Columns& columns, const std::string& file);

struct Preamble {
  std::size_t rows = 0;   ///< The sample's leading rows that are titles and headers.
  bool doubtful = false;  ///< Whether the next row is valid data that looks like a header.
};

Preamble find_preamble(const Sample& sample, const Columns& columns);

}  // namespace deephinge::data
