// Text tables of features: an entity's arguments and then numbers in each row.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cfloat>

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
      if (!is_first() || !is_unnamed_header(row.cells())) problem_ = add(row);
    }
  }

  void require_read() const {
    if (!problem_) return;
    throw InputError(file_.where(line_), "{}{}", *problem_,
                     is_first() ? " (if this line is a title or header, remove it)" : "");
  }

 private:
  bool is_first() const { return line_.data() == file_.body().data(); }

  /// Data frames write no name above their ids, and a row without an id cannot be an entity.
  bool is_unnamed_header(Cells cells) const {
    if (cells.size() == file_.width()) return cells[0].empty();
    // A leading tab is trimmed with the line.
    return cells.size() + 1 == file_.width() && file_.starts_with_tab();
  }

  std::optional<std::string> add(const RowReader& row) {
    const Cells cells = row.cells();
    if (row.broken()) return fmt::format("a quoted cell of {} does not end with its closing quote", entity_.name);
    if (cells.size() != file_.width()) {
      return fmt::format("the row of {}'s entity {} has {} columns, but others have {}", entity_.name,
                         rules::quote(cells[0]), cells.size(), file_.width());
    }
    if (auto problem = add_row(cells.first(entity_.arity()), entity_, file_.dialect(), ids.table, ids.symbols))
      return problem;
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
  const auto texts = file.pieces();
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
