// What networks read: one row of numbers for each entity.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace deephinge::data {

struct Features {
  enum class Storage { bytes, floats, sparse };
  Storage storage = Storage::floats;
  std::vector<std::size_t> shape;  ///< Of one row: {width}, {height, width} or {channels, height, width}.

  std::vector<std::uint8_t> bytes;  ///< Row after row. A feature is its byte times `scale`.
  float scale = 1;
  std::vector<float> values;             ///< Row after row, or the entries of sparse rows.
  std::vector<std::uint32_t> columns;    ///< Of sparse entries.
  std::vector<std::uint64_t> starts{0};  ///< Sparse row r has the entries from starts[r] to starts[r + 1].

  std::size_t width() const;
  std::size_t rows() const;

  /// The same storage, shape and scale, without rows.
  Features empty_like() const { return {.storage = storage, .shape = shape, .scale = scale}; }
  /// Adds a row of another matrix of the same storage and shape.
  void append(const Features& other, std::size_t row);
  Features select(std::span<const std::uint32_t> picked) const;

  std::vector<float> dense_row(std::size_t row) const;
  std::uint64_t row_hash(std::size_t row) const;
};

}  // namespace deephinge::data
