#include "deephinge/base/error.hpp"

namespace deephinge {

std::string Location::text() const {
  if (line == 0) return file;
  return column == 0 ? fmt::format("{}:{}", file, line) : fmt::format("{}:{}:{}", file, line, column);
}

}  // namespace deephinge
