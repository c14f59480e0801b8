// The little of HDF5 that datasets and checkpoints need: arrays, texts and attributes by path, all with checksums.
// Every failure is an InputError that names the file and the path inside it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace deephinge::data {

enum class Element { uint8, int32, uint32, int64, uint64, float32, float64 };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_enum_v<T>) {
    return element_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Element::float32 : Element::float64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 4 ? Element::int32 : Element::int64;
  } else {
    return sizeof(T) == 1 ? Element::uint8 : sizeof(T) == 4 ? Element::uint32 : Element::uint64;
  }
}

using Extent = std::vector<std::size_t>;

/// Any thread may call any file: calls take turns, because the serial HDF5 library need not be thread-safe.
/// Files are never locked, since locks fail on NFS and Lustre and nothing here changes a file in place.
class Hdf5File {
 public:
  /// Opens a file to read, and requires it to be of this format, in a version from 1 to `version`.
  static Hdf5File open(const std::filesystem::path& path, std::string_view format, std::int64_t version);
  /// Starts a file, which appears under its name, whole and synced, at commit(). It never replaces one of another
  /// format.
  static Hdf5File create(const std::filesystem::path& path, std::string_view format, std::int64_t version);
  void commit();

  Hdf5File(Hdf5File&& other) noexcept;
  Hdf5File& operator=(Hdf5File&& other) noexcept;
  ~Hdf5File();

  const std::filesystem::path& path() const;
  bool has(const std::string& name) const;
  bool is_group(const std::string& name) const;
  /// The names in a group, sorted; none if there is no such group.
  std::vector<std::string> list(const std::string& group) const;
  Extent extent(const std::string& name) const;
  std::size_t rows(const std::string& name) const;
  bool holds_bytes(const std::string& name) const;

  /// Reads whole rows, from row `begin`, until `values` is full. A number that T cannot hold is an error.
  template <class T>
  void read(const std::string& name, std::size_t begin, std::span<T> values) const {
    read_elements(name, element_of<T>(), begin, values.data(), values.size());
  }
  template <class T>
  std::vector<T> read(const std::string& name) const {
    std::vector<T> values(elements(name));
    read(name, 0, std::span(values));
    return values;
  }
  std::vector<std::string> read_texts(const std::string& name) const;
  std::string read_text(const std::string& name) const;
  /// An attribute that is one number, or `fallback` if there is none.
  double attribute(const std::string& object, const std::string& name, double fallback) const;

  void make_group(const std::string& name);
  /// Adds rows of the extent `row` to an array, which the first call makes, with the groups above it.
  template <class Range>
  void append(const std::string& name, const Range& values, const Extent& row = {}) {
    append_elements(name, element_of<std::remove_cvref_t<decltype(*std::data(values))>>(), row, std::data(values),
                    std::size(values));
  }
  void write_texts(const std::string& name, std::span<const std::string> texts);
  void write_text(const std::string& name, const std::string& text) { write_texts(name, {&text, 1}); }
  void set_attribute(const std::string& object, const std::string& name, double value);

 private:
  struct State;
  explicit Hdf5File(std::unique_ptr<State> state);

  std::size_t elements(const std::string& name) const;
  void read_elements(const std::string& name, Element element, std::size_t begin, void* values,
                     std::size_t count) const;
  void append_elements(const std::string& name, Element element, const Extent& row, const void* values,
                       std::size_t count);

  std::unique_ptr<State> state_;
};

}  // namespace deephinge::data
