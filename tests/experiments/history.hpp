// Reads what a run wrote about itself.
#pragma once

#include <cmath>
#include <map>
#include <sstream>

#include "support/addition.hpp"

namespace deephinge::test {

/// The fields of each line, without their quotes.
inline std::vector<Words> read_csv(const std::filesystem::path& path) {
  std::vector<Words> lines{{""}};
  bool quoted = false;
  char previous = 0;
  for (const char letter : read_file(path)) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && letter == '\n') {
      lines.push_back({""});
    } else if (!quoted && letter == ',') {
      lines.back().emplace_back();
    } else if (letter != '"' || (quoted && previous == '"')) {
      lines.back().back() += letter;
    }
    previous = letter;
  }
  lines.pop_back();
  return lines;
}

/// The numbers in a column of a folder's history.csv, without the empty cells.
inline std::vector<double> history_in(const std::filesystem::path& folder, const std::string& column) {
  const auto lines = read_csv(folder / "history.csv");
  const auto position = std::ranges::find(lines.at(0), column) - lines[0].begin();
  std::vector<double> values;
  for (const auto& line : std::span(lines).subspan(1)) {
    if (!line.at(position).empty()) values.push_back(std::stod(line[position]));
  }
  return values;
}

/// Each piece of text that lies between the two marks.
inline Words pieces_between(const std::string& text, const std::string& open, const std::string& close) {
  Words pieces;
  for (auto at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    pieces.push_back(text.substr(at, text.find(close, at) - at));
  }
  return pieces;
}

/// -D before each setting.
inline Words settings(const Words& assignments) {
  Words words;
  for (const auto& assignment : assignments) words.insert(words.end(), {"-D", assignment});
  return words;
}

}  // namespace deephinge::test
