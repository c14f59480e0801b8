// Files of atoms: a predicate's arguments and an optional value in each row.
#include <tbb/parallel_for.h>

#include <algorithm>

#include "deephinge/base/text.hpp"
#include "deephinge/rules/places.hpp"
#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

bool takes_columns(const rules::Predicate& predicate, std::size_t count) {
  return count == predicate.arity() || count == predicate.arity() + 1;
}

/// Whether the cell is a constant of the type, which is then added.
bool add_constant(std::string_view cell, rules::ArgumentType type, Dialect dialect, Table& table, Symbols& symbols) {
  if (const auto number = Symbols::as_number(cell)) {
    table.arguments.push_back(*number);
  } else if (type == rules::ArgumentType::text) {
    if (cell.empty() && dialect.quoted) return false;
    table.arguments.push_back(symbols.intern(cell));
  } else {
    const auto canonical = numeric_id(cell, type, dialect);
    if (!canonical) return false;
    table.arguments.push_back(symbols.intern(*canonical));
  }
  return true;
}

std::optional<std::string> add_file_row(const RowReader& row, const TableFile& file, const rules::Predicate& predicate,
                                        TablePiece& piece) {
  const std::size_t count = row.cells().size();
  if (row.broken()) return fmt::format("a quoted cell of {} does not end with its closing quote", predicate.name);
  if (count != file.width() && takes_columns(predicate, count)) {
    return fmt::format("this row of {} has {} but others have {}; give a value in every row or in none", predicate.name,
                       counted(count, "column"), file.width());
  }
  return add_row(row.cells(), predicate, file.dialect(), piece.table, piece.symbols);
}

/// From the text's start, and a little high.
std::size_t estimate_lines(std::string_view text) {
  const std::string_view start = text.substr(0, 1 << 16);
  return (std::count(start.begin(), start.end(), '\n') + 1) * text.size() / start.size() * 9 / 8;
}

struct BadRow {
  std::string_view line;
  std::string problem;
};

std::optional<BadRow> read_piece(std::string_view text, const TableFile& file, const rules::Predicate& predicate,
                                 TablePiece& piece) {
  const std::size_t rows = std::min(estimate_lines(text), text.size() / predicate.arity());
  piece.table.arity = predicate.arity();
  piece.table.arguments.reserve(rows * predicate.arity());
  piece.table.values.reserve(rows);
  for (RowReader row(text, file.dialect()); row.next();) {
    if (auto problem = add_file_row(row, file, predicate, piece)) return BadRow{row.line(), std::move(*problem)};
  }
  return {};
}

void adopt_symbols(TablePiece& piece, Symbols& symbols) {
  if (piece.symbols.table().empty()) return;
  std::vector<Constant> adopted;
  adopted.reserve(piece.symbols.table().size());
  for (const auto& text : piece.symbols.table()) adopted.push_back(symbols.intern(text));
  for (auto& constant : piece.table.arguments) {
    if (constant < Constant{0}) constant = adopted[-1 - static_cast<std::int32_t>(constant)];
  }
}

}  // namespace

std::optional<std::string> add_row(Cells cells, const rules::Predicate& predicate, Dialect dialect, Table& table,
                                   Symbols& symbols) {
  const std::size_t arity = predicate.arity();
  if (!takes_columns(predicate, cells.size())) {
    return fmt::format("{} takes {} and an optional value; found {}", predicate.name, counted(arity, "argument"),
                       counted(cells.size(), "column"));
  }
  for (std::size_t i = 0; i < arity; ++i) {
    if (!add_constant(cells[i], predicate.types[i], dialect, table, symbols)) {
      return fmt::format("argument {} of {} must be {}; found {}", i + 1, predicate.name,
                         rules::describe(predicate.types[i]),
                         cells[i].empty() ? "an empty cell" : rules::quote(cells[i]));
    }
  }
  // A comma in a number that is at most 1 cannot mark thousands.
  const double value = cells.size() == arity ? 1 : number_or_nan(cells[arity], true);
  if (!is_truth_value(value)) {
    return fmt::format("{} takes {} and then a value from 0 to 1; found {}", predicate.name, counted(arity, "argument"),
                       rules::quote(cells[arity]));
  }
  table.values.push_back(value);
  return {};
}

std::vector<TablePiece> read_table(const std::filesystem::path& path, const rules::Predicate& predicate,
                                   const Warn& warn) {
  const TableFile file(path, {predicate.name, predicate.types}, warn);
  const auto texts = file.pieces();
  std::vector<TablePiece> pieces(texts.size());
  std::vector<std::optional<BadRow>> bad_rows(texts.size());
  tbb::parallel_for(std::size_t{0}, texts.size(),
                    [&](std::size_t i) { bad_rows[i] = read_piece(texts[i], file, predicate, pieces[i]); });
  for (const auto& bad : bad_rows) {
    if (bad) file.refuse(bad->line, bad->problem);
  }
  return pieces;
}

void append_pieces(std::vector<TablePiece> pieces, Table& table, Symbols& symbols) {
  for (auto& piece : pieces) {
    adopt_symbols(piece, symbols);
    if (table.empty()) {
      table = std::move(piece.table);
    } else {
      table.append(std::exchange(piece.table, {}));
    }
  }
}

std::optional<Location> locate_row(const std::filesystem::path& path, const rules::Predicate& predicate,
                                   std::size_t& row) {
  const TableFile file(path, {predicate.name, predicate.types}, [](const std::string&) {});
  for (RowReader reader(file.body(), file.dialect()); reader.next(); --row) {
    if (row == 0) return file.where(reader.line());
  }
  return {};
}

}  // namespace deephinge::data
