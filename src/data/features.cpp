#include "deephinge/data/features.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "deephinge/base/hash.hpp"

namespace deephinge::data {
namespace {

/// The part of `bytes`, `values` or `columns` that holds a row.
template <class T>
std::span<const T> row_of(const Features& features, const std::vector<T>& all, std::size_t row) {
  if (all.empty()) return {};
  if (features.storage != Features::Storage::sparse) return {&all[row * features.width()], features.width()};
  return std::span(all).subspan(features.starts[row], features.starts[row + 1] - features.starts[row]);
}

}  // namespace

std::size_t Features::width() const {
  return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::size_t Features::rows() const {
  return storage == Storage::sparse ? starts.size() - 1 : (bytes.size() + values.size()) / width();
}

void Features::append(const Features& other, std::size_t row) {
  const auto add = [&](auto& to, const auto& from) {
    const auto part = row_of(other, from, row);
    to.insert(to.end(), part.begin(), part.end());
  };
  add(bytes, other.bytes);
  add(values, other.values);
  add(columns, other.columns);
  if (storage == Storage::sparse) starts.push_back(values.size());
}

Features Features::select(std::span<const std::uint32_t> picked) const {
  Features result = empty_like();
  for (const auto row : picked) result.append(*this, row);
  return result;
}

std::vector<float> Features::dense_row(std::size_t row) const {
  std::vector<float> dense(width());
  std::ranges::transform(row_of(*this, bytes, row), dense.begin(), [&](float byte) { return byte * scale; });
  const auto entries = row_of(*this, values, row);
  const auto places = row_of(*this, columns, row);
  for (std::size_t i = 0; i < entries.size(); ++i) dense[places.empty() ? i : places[i]] = entries[i];
  return dense;
}

std::uint64_t Features::row_hash(std::size_t row) const {
  const auto hash = hash_of(row_of(*this, bytes, row), hash_of(std::span(&scale, 1)));
  return hash_of(row_of(*this, columns, row), hash_of(row_of(*this, values, row), hash));
}

}  // namespace deephinge::data
