// Text tables of features: an entity's arguments and then numbers in each row.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cfloat>
#include <set>

#include "deephinge/rules/places.hpp"
#include "entity_features.hpp"
#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

constexpr double kDensestSparse = 0.1;

/// Reads a piece of a file into sparse rows, up to its first bad row.
class FeatureRows {
 public:
  FeatureRows(const TableFile& file, const rules::Predicate& entity, std::size_t width)
      : ids{.table = {.arity = entity.arity()}},
        features{.storage = Features::Storage::sparse, .shape = {width}},
        file_(file),
        entity_(entity) {}

  TablePiece ids;
  Features features;

  void read(std::string_view text) {
    for (RowReader row(text, file_.dialect()); !problem_ && row.next();) {
      line_ = row.line();
      problem_ = add(row);
    }
  }

  void require_read() const {
    if (problem_) file_.refuse(line_, *problem_);
  }

 private:
  std::optional<std::string> add(const RowReader& row) {
    const Cells cells = row.cells();
    if (row.broken()) return fmt::format("a quoted cell of {} does not end with its closing quote", entity_.name);
    if (cells.size() != file_.width()) {
      return fmt::format("the row of {}'s entity {} has {} columns, but others have {}", entity_.name,
                         rules::quote(cells[0]), cells.size(), file_.width());
    }
    if (auto problem = add_row(cells.first(entity_.arity()), entity_, file_.dialect(), ids.table, ids.symbols)) {
      return problem;
    }
    for (std::uint32_t column = 0; column < features.shape[0]; ++column) {
      const std::string_view cell = cells[entity_.arity() + column];
      const double number = cell == "0" ? 0 : number_or_nan(cell, file_.dialect().decimal_comma());
      if (std::isnan(number) || std::abs(number) > FLT_MAX) {
        return fmt::format("column {} of {}'s entity {} is {}; a feature must be a finite number, with a decimal point",
                           entity_.arity() + column + 1, entity_.name,
                           entity_text(ids.table[ids.table.size() - 1], ids.symbols),
                           cell.empty() ? "empty" : rules::quote(cell));
      }
      if (number == 0) continue;
      features.columns.push_back(column);
      features.values.push_back(static_cast<float>(number));
    }
    features.starts.push_back(features.values.size());
    return {};
  }

  const TableFile& file_;
  const rules::Predicate& entity_;
  std::string_view line_;
  std::optional<std::string> problem_;
};

/// Whether the first row cannot be an entity's, and is a header of a kind that files of atoms do not have.
bool is_feature_header(Cells cells, const TableFile& file, std::size_t ids) {
  // Data frames write no name above their ids.
  if (cells.size() != file.width()) return cells.size() + 1 == file.width() && file.starts_with_tab();
  if (cells[0].empty()) return true;
  // A vocabulary may hold "1999" or "none". Unlike marks for missing values, its words differ.
  std::set<std::string_view> words;
  for (const auto cell : cells.subspan(ids)) {
    if (!is_number(cell, true)) words.insert(cell);
  }
  return words.size() > 1 && 2 * words.size() > cells.size() - ids;
}

std::size_t feature_width(const TableFile& file, const Location& where, const rules::Predicate& entity,
                          std::optional<std::size_t> unlabelled_width) {
  if (file.width() <= entity.arity()) {
    throw InputError(where, "there are no features of {}; a row has {} and then numbers", entity.name,
                     entity.arity() == 1 ? "an id" : fmt::format("{} ids", entity.arity()));
  }
  const std::size_t numbers = file.width() - entity.arity();
  if (!unlabelled_width) return numbers;
  if (numbers == *unlabelled_width || numbers == *unlabelled_width + 1) return *unlabelled_width;
  throw InputError(where, "the entities of {} have {} numbers, but its network takes {}, which only a label may follow",
                   entity.name, numbers, *unlabelled_width);
}

Features join_rows(std::vector<FeatureRows>& pieces, std::size_t rows, std::size_t width) {
  std::size_t entries = 0;
  for (const auto& piece : pieces) entries += piece.features.values.size();
  const bool sparse = static_cast<double>(entries) <= kDensestSparse * static_cast<double>(rows * width);
  Features all{.storage = sparse ? Features::Storage::sparse : Features::Storage::floats, .shape = {width}};
  all.values.reserve(sparse ? entries : rows * width);
  for (auto& piece : pieces) {
    const Features part = std::move(piece.features);
    for (std::size_t row = 0; row < part.rows(); ++row) {
      if (sparse) {
        all.append(part, row);
      } else {
        const auto dense = part.dense_row(row);
        all.values.insert(all.values.end(), dense.begin(), dense.end());
      }
    }
  }
  return all;
}

}  // namespace

EntityFeatures read_feature_table(const std::filesystem::path& path, const rules::Predicate& predicate,
                                  std::optional<std::size_t> unlabelled_width, Symbols& symbols, const Warn& warn) {
  const rules::Predicate entity = entity_predicate(predicate);
  const TableFile file(path, {entity.name, entity.types, 1, kMaxFeatureWidth}, warn);
  const std::size_t width = feature_width(file, {path.string()}, entity, unlabelled_width);
  auto texts = file.pieces();
  if (RowReader first(texts[0], file.dialect());
      first.next() && is_feature_header(first.cells(), file, entity.arity())) {
    warn(fmt::format("{}: skipped {} as a header of {}", file.where(first.line()).text(), rules::quote(first.line()),
                     entity.name));
    texts[0].remove_prefix(first.line().size());
  }
  std::vector pieces(texts.size(), FeatureRows(file, entity, width));
  tbb::parallel_for(std::size_t{0}, texts.size(), [&](std::size_t i) { pieces[i].read(texts[i]); });
  std::vector<TablePiece> ids;
  for (auto& piece : pieces) {
    piece.require_read();
    ids.push_back(std::move(piece.ids));
  }
  EntityFeatures read{.origin = path.string()};
  append_pieces(std::move(ids), read.ids, symbols);
  read.features = join_rows(pieces, read.ids.size(), width);
  return read;
}

}  // namespace deephinge::data
