// NumPy arrays and texts on their way in and out. Everything here needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace deephinge::python {

namespace nb = nanobind;

/// An array that Python gives, to read.
template <class T>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
std::vector<T> vector_of(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// An array over memory that `owner` keeps alive.
template <class T>
nb::object numpy_view(T* values, const std::vector<std::size_t>& shape, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(std::move(owner)), [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  return nb::ndarray<nb::numpy, T>(values, shape.size(), shape.data(), keeper).cast();
}

/// An array that takes the vector over. Without a shape it is flat.
template <class T>
nb::object to_numpy(std::vector<T> values, const std::optional<std::vector<std::size_t>>& shape = {}) {
  const auto kept = std::make_shared<std::vector<T>>(std::move(values));
  return numpy_view(kept->data(), shape.value_or(std::vector{kept->size()}), kept);
}

/// Messages can quote users' bytes, which need not be UTF-8.
inline nb::object to_text(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

}  // namespace deephinge::python
