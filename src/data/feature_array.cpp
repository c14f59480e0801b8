// NumPy's .npy files: a magic string, a version, a Python dictionary that describes the array, and its numbers.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "deephinge/base/file.hpp"
#include "deephinge/data/packed_numbers.hpp"
#include "deephinge/rules/places.hpp"
#include "entity_features.hpp"
#include "table_file_layout.hpp"

namespace deephinge::data {
namespace {

struct StoredArray {
  std::string_view dtype;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::string_view numbers;
};

/// All that follows a key and its colon in the dictionary; empty if there is no such key.
std::string_view after_key(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  return colon == std::string_view::npos ? "" : trim(dictionary.substr(colon + 1));
}

std::optional<std::vector<std::size_t>> parse_tuple(std::string_view text) {
  if (!text.starts_with('(')) return {};
  std::vector<std::size_t> numbers;
  for (text = trim(text.substr(1)); !text.starts_with(')');) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), numbers.emplace_back());
    if (error != std::errc()) return {};
    text.remove_prefix(std::min(text.find_first_not_of(", L", end - text.data()), text.size()));
  }
  return numbers;
}

std::optional<StoredArray> parse_array(std::string_view file) {
  if (!file.starts_with("\x93NUMPY") || file.size() < 12) return {};
  const std::size_t start = file[6] == 1 ? 10 : 12;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[8], start - 8);
  const std::string_view dictionary = file.substr(start, length);
  const std::string_view dtype = after_key(dictionary, "descr");
  const std::string_view order = after_key(dictionary, "fortran_order");
  const auto shape = parse_tuple(after_key(dictionary, "shape"));
  if (dictionary.size() < length || dtype.empty() || order.empty() || !shape) return {};
  return StoredArray{dtype.starts_with('[') ? "records" : dtype.substr(1, dtype.find(dtype[0], 1) - 1),
                     order.starts_with("True"), *shape, file.substr(start + length)};
}

std::optional<NumberType> parse_dtype(std::string_view dtype) {
  constexpr std::string_view kKnown = "b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 ";
  if (dtype.size() != 3 || kKnown.find(fmt::format("{} ", dtype.substr(1))) == std::string_view::npos) return {};
  NumberType type{NumberType::Kind::natural, static_cast<std::size_t>(dtype[2] - '0'),
                  dtype[0] == '>' ? std::endian::big : std::endian::little};
  if (dtype[1] == 'i') type.kind = NumberType::Kind::integer;
  if (dtype[1] == 'f') type.kind = NumberType::Kind::real;
  return type;
}

/// From an order in which the first axis moves fastest to one in which the last does.
template <class T>
std::vector<T> to_row_order(const std::vector<T>& stored, const std::vector<std::size_t>& shape) {
  std::vector<T> ordered(stored.size());
  for (std::size_t from = 0; from < stored.size(); ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    ordered[to] = stored[from];
  }
  return ordered;
}

bool has_feature_shape(const std::vector<std::size_t>& shape) {
  if (shape.empty() || shape.size() > 4 || shape[0] > INT32_MAX) return false;
  double width = 1;
  for (const std::size_t extent : std::span(shape).subspan(1)) width *= static_cast<double>(extent);
  return shape[0] > 0 && width > 0 && width <= kMaxFeatureWidth;
}

}  // namespace

EntityFeatures read_feature_array(const std::filesystem::path& path, const rules::Predicate& predicate) {
  require_single_id(path, predicate, "a row's number");
  const std::string file = read_file(path);
  const Location where{path.string()};
  const auto array = parse_array(file);
  if (!array) throw InputError(where, "the features of {} are no .npy file; write them by numpy.save", predicate.name);
  const auto& [dtype, fortran_order, shape, numbers] = *array;
  const auto type = parse_dtype(dtype);
  if (!type) {
    throw InputError(where, "the features of {} have the dtype {}; convert them to floats, integers or booleans",
                     predicate.name, rules::quote(dtype));
  }
  if (!has_feature_shape(shape)) {
    throw InputError(where,
                     "the features of {} have the shape ({}); each entity needs a row of 1 to {}, on up to 3 axes",
                     predicate.name, fmt::join(shape, ", "), kMaxFeatureWidth);
  }
  Features features{.shape = {shape.begin() + 1, shape.end()}};
  if (features.shape.empty()) features.shape = {1};
  if (const std::size_t size = shape[0] * features.width() * type->bytes; numbers.size() != size) {
    throw InputError(where, "the features of {} should have {} bytes but have {}; write the file again", predicate.name,
                     size, numbers.size());
  }
  if (dtype.ends_with("u1") || dtype.ends_with("b1")) {
    features.storage = Features::Storage::bytes;
    features.scale = dtype.ends_with("u1") && shape.size() > 2 ? 1.0F / 255 : 1;
    features.bytes.assign(numbers.begin(), numbers.end());
  } else {
    features.values = unpack_numbers(numbers, *type);
  }
  if (fortran_order) {
    features.bytes = to_row_order(features.bytes, shape);
    features.values = to_row_order(features.values, shape);
  }
  return {row_numbers(shape[0]), std::move(features), where.file};
}

}  // namespace deephinge::data
