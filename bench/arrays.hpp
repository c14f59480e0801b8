// Raw arrays, for NumPy's fromfile.
#pragma once

#include <vector>

#include "deephinge/base/file.hpp"

namespace deephinge {

template <class T>
void write_array(const std::filesystem::path& path, const std::vector<T>& values) {
  write_file(path, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

}  // namespace deephinge
