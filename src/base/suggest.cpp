#include "deephinge/base/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace deephinge {
namespace {

std::size_t edit_distance(std::string_view left, std::string_view right) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < right.size(); ++j) {
      const std::size_t replace = diagonal + (lower(letter) == lower(right[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replace, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t kLongestName = 200;
  if (name.size() > kLongestName) return {};
  std::string suggestion;
  std::size_t bound = std::max<std::size_t>(2, name.size() / 3) + 1;
  for (const auto& candidate : known) {
    if (const std::size_t distance = edit_distance(name, candidate); distance < bound) {
      bound = distance;
      suggestion = "; did you mean '" + candidate + "'?";
    }
  }
  return suggestion;
}

}  // namespace deephinge
