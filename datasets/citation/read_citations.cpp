// Reads a citation network from the two text files in which LINQS publishes it.
#include <algorithm>
#include <map>

#include "deephinge/data/table_file.hpp"
#include "deephinge/datasets/citation.hpp"
#include "deephinge/rules/places.hpp"

namespace deephinge::datasets {
namespace {

using PaperNumbers = absl::flat_hash_map<std::string, std::size_t>;

std::filesystem::path find_citation_file(const std::filesystem::path& folder, const std::string& name,
                                         std::string_view kind) {
  for (const auto& place : {folder, folder / name}) {
    for (const char* ending : {"", ".gz"}) {
      auto path = place / fmt::format("{}.{}{}", name, kind, ending);
      if (std::filesystem::is_regular_file(path)) return path;
    }
  }
  throw InputError("{}: there is no {}.{} here, gzipped or not", folder.string(), name, kind);
}

void require_paper_width(const data::TableFile& file, const data::RowReader& row) {
  if (!row.broken() && row.cells().size() == file.width() && file.width() >= 3) return;
  throw InputError(file.where(row.line()),
                   "a paper is an id, a 0 or 1 for each word, and a topic, in as many columns as on the first line; "
                   "found {} columns{}",
                   row.cells().size(), row.broken() ? " and an open quote" : "");
}

data::Cells word_cells(const data::RowReader& row) { return row.cells().subspan(1, row.cells().size() - 2); }

void add_words(const data::TableFile& file, const data::RowReader& row, data::Features& words) {
  const auto cells = word_cells(row);
  for (std::uint32_t word = 0; word < cells.size(); ++word) {
    const double value = data::number_or_nan(cells[word], false);
    if (value == 0) continue;
    if (value != 1) {
      throw InputError(file.where(row.line()), "column {} must be 0 or 1, for a word's absence or presence; found {}",
                       word + 2, rules::quote(cells[word]));
    }
    words.columns.push_back(word);
    words.values.push_back(1);
  }
  words.starts.push_back(words.values.size());
}

/// `lines` has each paper's line, and `members` each topic's papers.
void number_topics(const data::TableFile& file, std::span<const std::string_view> lines,
                   const std::map<std::string, std::vector<std::size_t>>& members, std::size_t expected,
                   Citations& citations) {
  if (members.size() != expected) {
    const auto& [name, papers] =
        *std::ranges::min_element(members, {}, [](const auto& topic) { return topic.second.size(); });
    throw InputError(file.where(lines[papers.front()]),
                     "the papers should have {} topics, and have {}; the rarest is this line's, {}", expected,
                     members.size(), rules::quote(name));
  }
  citations.topics.resize(lines.size());
  for (const auto& [name, papers] : members) {
    for (const auto paper : papers) citations.topics[paper] = citations.topic_names.size();
    citations.topic_names.push_back(name);
  }
}

PaperNumbers read_papers(const std::filesystem::path& path, std::size_t topics, const Warn& warn,
                         Citations& citations) {
  // No row fits these columns, because the topic follows the numbers. The file is still judged for its separator.
  const data::TableFile file(path, {"the papers", {rules::ArgumentType::text}, 1, SIZE_MAX}, warn);
  const data::Dialect dialect{file.dialect().separator, true};
  const auto is_number = [](std::string_view cell) { return data::is_number(cell, false); };
  PaperNumbers numbers;
  std::vector<std::string_view> lines;
  std::map<std::string, std::vector<std::size_t>> members;
  for (data::RowReader row(file.body(), dialect); row.next();) {
    require_paper_width(file, row);
    if (lines.empty() && std::ranges::none_of(word_cells(row), is_number)) {
      warn(fmt::format("{}: skipped this line as a header", file.where(row.line()).text()));
      continue;
    }
    const auto id = row.cells().front();
    if (const auto [earlier, fresh] = numbers.try_emplace(std::string(id), lines.size()); !fresh) {
      throw InputError(file.where(row.line()), "the paper {} is also on line {}; remove one", rules::quote(id),
                       file.where(lines[earlier->second]).line);
    }
    add_words(file, row, citations.words);
    citations.ids.push_back(citations.symbols.intern(id));
    members[std::string(row.cells().back())].push_back(lines.size());
    lines.push_back(row.line());
  }
  if (lines.empty()) throw InputError("{}: this file lists no papers", path.string());
  citations.words.shape = {file.width() - 2};
  number_topics(file, lines, members, topics, citations);
  return numbers;
}

void read_links(const std::filesystem::path& path, const PaperNumbers& numbers, const Warn& warn,
                Citations& citations) {
  const data::TableFile file(path, {"the citations", std::vector(2, rules::ArgumentType::text), 0, 0}, warn);
  std::size_t known = 0;
  std::vector<std::string_view> unknown;
  for (data::RowReader row(file.body(), {file.dialect().separator, true}); row.next();) {
    if (row.broken() || row.cells().size() != 2) {
      throw InputError(file.where(row.line()), "a citation is the ids of two papers; found {}",
                       rules::quote(row.line()));
    }
    const auto cited = numbers.find(std::string(row.cells()[0]));
    const auto citing = numbers.find(std::string(row.cells()[1]));
    if (cited == numbers.end() || citing == numbers.end()) {
      unknown.push_back(row.line());
      continue;
    }
    ++known;
    if (cited != citing) citations.links.insert(std::minmax(cited->second, citing->second));
  }
  if (unknown.size() > known) {
    throw InputError(file.where(unknown.front()),
                     "this citation and most others name papers that are not listed; give both files of one network");
  }
  if (known == 0) throw InputError("{}: this file lists no citations", path.string());
  if (unknown.empty()) return;
  warn(fmt::format("{}: left out {} citations of papers that are not listed, of which this is the first",
                   file.where(unknown.front()).text(), unknown.size()));
}

}  // namespace

Citations read_citations(const std::filesystem::path& folder, const std::string& name, std::size_t topics,
                         const Warn& warn) {
  Citations citations{.words = {.storage = data::Features::Storage::sparse}};
  const auto numbers = read_papers(find_citation_file(folder, name, "content"), topics, warn, citations);
  read_links(find_citation_file(folder, name, "cites"), numbers, warn, citations);
  return citations;
}

}  // namespace deephinge::datasets
