#include "deephinge/data/table_file.hpp"

#include <tbb/task_arena.h>

#include <algorithm>

#include "deephinge/base/file.hpp"
#include "deephinge/rules/places.hpp"
#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

bool is_decorated(const std::string& cell) {
  return cell.empty() || trim(cell) != cell || (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'));
}

/// PSL keeps quotes and spaces beside a tab as part of an id, which whoever wrote them may not expect.
void warn_of_decorated_ids(const TableFile& file, std::span<const SampleRow> rows, const Columns& columns,
                           const Warn& warn) {
  for (const auto& row : rows) {
    for (std::size_t i = 0; row.fits && i < columns.ids.size(); ++i) {
      if (columns.ids[i] != rules::ArgumentType::text || !is_decorated(row.cells[i])) continue;
      warn(
          fmt::format("{}: as in PSL, {} is an id of {} exactly as it stands between the tabs; remove any quotes, "
                      "spaces or empty cells that are not meant",
                      file.where(row.line).text(), rules::quote(row.cells[i]), columns.owner));
      return;
    }
  }
}

}  // namespace

TableFile::TableFile(const std::filesystem::path& path, const Columns& columns, const Warn& warn)
    : name_(path.string()), text_(read_file(path)) {
  rules::unify_line_ends(text_);
  const Sample sample = choose_dialect(rules::utf8_text(text_, name_), columns, name_);
  const Preamble preamble = find_preamble(sample, columns);
  const auto rows = std::span(sample.rows).subspan(preamble.rows);
  dialect_ = sample.dialect;
  width_ = sample.width;
  body_offset_ = rows.empty() ? text_.size() : rows[0].line.data() - text_.data();
  if (width_ == 0 && !rows.empty()) width_ = rows[0].cells.size();
  for (const auto& row : std::span(sample.rows).first(preamble.rows)) {
    warn(fmt::format("{}: skipped {} as a title or header of {}", where(row.line).text(), rules::quote(row.line),
                     columns.owner));
  }
  if (preamble.doubtful) {
    warn(
        fmt::format("{}: {} looks like a header but is also a valid row of {}, and is read as one, as in PSL; remove "
                    "it if it is a header",
                    where(rows[0].line).text(), rules::quote(rows[0].line), columns.owner));
  }
  if (!dialect_.quoted) warn_of_decorated_ids(*this, rows, columns, warn);
}

std::vector<std::string_view> TableFile::pieces() const {
  constexpr std::size_t kSmallestPiece = 1 << 18;
  std::string_view rest = body();
  const std::size_t size = std::max(kSmallestPiece, rest.size() / tbb::this_task_arena::max_concurrency());
  std::vector<std::string_view> pieces;
  while (!rest.empty()) {
    pieces.push_back(rest.substr(0, rest.find('\n', size)));
    rest.remove_prefix(pieces.back().size());
  }
  return pieces;
}

Location TableFile::where(std::string_view line) const {
  return {name_, 1 + static_cast<int>(std::count(text_.data(), line.data(), '\n'))};
}

void TableFile::refuse(std::string_view line, std::string_view problem) const {
  const bool first = line.data() == body().data();
  throw InputError(where(line), "{}{}", problem, first ? " (if this line is a title or header, remove it)" : "");
}

}  // namespace deephinge::data
