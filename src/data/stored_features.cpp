#include "stored_features.hpp"

#include <algorithm>
#include <cmath>

#include "deephinge/base/error.hpp"

namespace deephinge::data {
namespace {

Features describe_stored(const Hdf5File& file, const std::string& path) {
  if (const double width = file.attribute(path, "width", 0); width >= 1 && width <= 0x1p31) {
    return {.storage = Features::Storage::sparse, .shape = {static_cast<std::size_t>(width)}};
  }
  auto shape = file.extent(path);
  if (shape.size() < 2 || shape.size() > 4 || std::count(shape.begin() + 1, shape.end(), 0) > 0) {
    throw InputError("{}: {} must have one row for each entity, and 1 to 3 more axes", file.path().string(), path);
  }
  shape.erase(shape.begin());
  if (!file.holds_bytes(path)) return {.storage = Features::Storage::floats, .shape = shape};
  const auto scale = static_cast<float>(file.attribute(path, "scale", 1));
  return {.storage = Features::Storage::bytes, .shape = shape, .scale = scale};
}

/// Replaces the rows of `run` by the stored rows `begin` to `end`.
void read_run(const Hdf5File& file, const std::string& path, std::size_t begin, std::size_t end, Features& run) {
  if (run.storage == Features::Storage::bytes) {
    run.bytes.resize((end - begin) * run.width());
    file.read(path, begin, std::span(run.bytes));
  } else if (run.storage == Features::Storage::floats) {
    run.values.resize((end - begin) * run.width());
    file.read(path, begin, std::span(run.values));
  } else {
    const auto [first, starts] = read_offsets(file, path + "/starts", begin, end, file.rows(path + "/values"));
    run.starts = starts;
    run.values.resize(starts.back());
    run.columns.resize(starts.back());
    file.read(path + "/values", first, std::span(run.values));
    file.read(path + "/columns", first, std::span(run.columns));
  }
  const auto scale = static_cast<float>(file.attribute(path, "scale", 1));
  for (auto& value : run.values) value *= scale;
  if (std::ranges::any_of(run.columns, [width = run.width()](auto column) { return column >= width; })) {
    throw InputError("{}: {} has a column beyond its width of {}", file.path().string(), path, run.width());
  }
  const auto bad = std::ranges::find_if(run.values, [](float value) { return !std::isfinite(value); });
  if (bad != run.values.end()) {
    const std::size_t place = bad - run.values.begin();
    const std::size_t row = run.columns.empty() ? place / run.width()
                                                : std::ranges::upper_bound(run.starts, place) - run.starts.begin() - 1;
    throw InputError("{}: row {} of {} holds {}; features must be finite", file.path().string(), begin + row, path,
                     *bad);
  }
}

}  // namespace

std::pair<std::uint64_t, std::vector<std::uint64_t>> read_offsets(const Hdf5File& file, const std::string& path,
                                                                  std::size_t begin, std::size_t end,
                                                                  std::uint64_t limit) {
  std::vector<std::uint64_t> offsets(end - begin + 1);
  file.read(path, begin, std::span(offsets));
  if (!std::ranges::is_sorted(offsets) || offsets.back() > limit) {
    throw InputError("{}: {} must ascend, up to the {} rows that it divides", file.path().string(), path, limit);
  }
  const std::uint64_t first = offsets.front();
  for (auto& offset : offsets) offset -= first;
  return {first, std::move(offsets)};
}

Features read_stored_features(const Hdf5File& file, const std::string& path, std::span<const std::uint32_t> rows) {
  Features result = describe_stored(file, path);
  const bool sparse = result.storage == Features::Storage::sparse;
  if (const auto stored = sparse ? file.rows(path + "/starts") - 1 : file.rows(path);
      !rows.empty() && rows.back() >= stored) {
    throw InputError("{}: an entity refers to row {} of {}, which has {} rows", file.path().string(), rows.back(), path,
                     stored);
  }
  if (result.storage == Features::Storage::bytes) result.bytes.reserve(rows.size() * result.width());
  if (result.storage == Features::Storage::floats) result.values.reserve(rows.size() * result.width());

  const std::size_t window = sparse ? 4096 : std::max<std::size_t>(1, (std::size_t{1} << 20) / result.width());
  Features run = result.empty_like();
  while (!rows.empty()) {
    const auto near = rows.first(std::ranges::lower_bound(rows, rows.front() + window) - rows.begin());
    read_run(file, path, near.front(), near.back() + std::size_t{1}, run);
    for (const auto row : near) result.append(run, row - near.front());
    rows = rows.subspan(near.size());
  }
  return result;
}

}  // namespace deephinge::data
