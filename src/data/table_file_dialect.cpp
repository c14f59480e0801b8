// Which separator a table has.
#include <algorithm>
#include <map>
#include <set>

#include "deephinge/rules/places.hpp"
#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

constexpr std::size_t kSampleRows = 100;

bool could_be_data(const RowReader& row, const Columns& columns, Dialect dialect) {
  const Cells cells = row.cells();
  const std::size_t ids = columns.ids.size();
  if (row.broken() || cells.size() < ids + columns.fewest_numbers || cells.size() - ids > columns.most_numbers) {
    return false;
  }
  for (std::size_t i = 0; i < ids; ++i) {
    if (columns.ids[i] != rules::ArgumentType::text && !numeric_id(cells[i], columns.ids[i], dialect)) return false;
  }
  return std::ranges::all_of(cells.subspan(ids), [](std::string_view cell) { return is_number(cell, true); });
}

Sample take_sample(std::string_view text, const Columns& columns, Dialect dialect) {
  Sample sample{dialect};
  std::map<std::size_t, std::size_t> widths;
  for (RowReader row(text, dialect); sample.rows.size() < kSampleRows && row.next();) {
    const Cells cells = row.cells();
    sample.rows.push_back({row.line(), {cells.begin(), cells.end()}, could_be_data(row, columns, dialect)});
    if (sample.rows.back().fits && ++widths[cells.size()] > sample.fitting) {
      sample.width = cells.size();
      ++sample.fitting;
    }
  }
  for (auto& row : sample.rows) row.fits = row.fits && row.cells.size() == sample.width;
  return sample;
}

bool mostly_separated(const Sample& sample) {
  const auto separated = [&](const SampleRow& row) {
    return row.line.find(sample.dialect.separator) != std::string_view::npos;
  };
  return 2 * static_cast<std::size_t>(std::ranges::count_if(sample.rows, separated)) > sample.rows.size();
}

/// Whether lines that PSL would take as whole ids are as good when split: distinct ids, each with a value.
bool rivals_whole_lines(const Sample& split, const Columns& columns) {
  const std::size_t preamble = find_preamble(split, columns).rows;
  std::set<std::string_view> ids;
  for (const auto& row : std::span(split.rows).subspan(preamble)) {
    const double value = row.cells.size() > 1 ? number_or_nan(row.cells[1], true) : 1;
    if (!row.fits || row.cells[0] == row.line || !is_truth_value(value) || !ids.insert(row.cells[0]).second) {
      return false;
    }
  }
  // One line such as "Room 1" is no evidence.
  return split.dialect.separator != ' ' || ids.size() > 1 || split.rows.back().line.find('.') != std::string_view::npos;
}

void require_whole_lines(const Sample& split, const Columns& columns, const std::string& file) {
  if (!mostly_separated(split) || !rivals_whole_lines(split, columns)) return;
  throw InputError(
      "{}: a line such as {} could be one id of {}, or columns separated by '{}'; put a tab before the value, "
      "or end each id with a tab and the value 1",
      file, rules::quote(split.rows.back().line), columns.owner, split.dialect.separator);
}

}  // namespace

Sample choose_dialect(std::string_view text, const Columns& columns, const std::string& file) {
  Sample best = take_sample(text, columns, {'\t', false});
  const bool tabbed = mostly_separated(best);
  if (best.fitting < best.rows.size()) {
    if (Sample quoted = take_sample(text, columns, {'\t', true}); quoted.fitting > best.fitting) {
      best = std::move(quoted);
    }
  }
  if (tabbed) return best;
  const bool whole_lines = best.width == 1 && columns.ids == std::vector{rules::ArgumentType::text};
  for (const char separator : {';', ',', ' '}) {
    Sample other = take_sample(text, columns, {separator, true});
    if (whole_lines) {
      require_whole_lines(other, columns, file);
    } else if (other.fitting > best.fitting ||
               (best.fitting == 0 && !mostly_separated(best) && mostly_separated(other))) {
      best = std::move(other);
    } else if (separator == ',' && best.dialect.separator == ';' && best.fitting > 0 && other.fitting == best.fitting &&
               best.width == columns.ids.size() && mostly_separated(other)) {
      // With a column of numbers after semicolons, the commas are decimal. Without one, nothing tells them apart.
      throw InputError("{}: the columns of {} could be separated by ';' or by ','; separate them by tabs", file,
                       columns.owner);
    }
  }
  return best;
}

}  // namespace deephinge::data
