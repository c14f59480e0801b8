// The paths of a dataset's parts.
#pragma once

#include <fmt/core.h>

#include "deephinge/data/source.hpp"

namespace deephinge::data::paths {

inline constexpr const char* kSymbols = "/symbols";
inline constexpr const char* kPredicates = "/predicates";
inline constexpr const char* kShared = "shared";
inline constexpr const char* kExamples = "examples";
inline constexpr const char* kFeatures = "features";

inline std::string of(Split split) { return fmt::format("/{}", name(split)); }
inline std::string costs(Split split) { return of(split) + "/costs"; }
inline std::string section(Split split, const char* section) { return fmt::format("/{}/{}", name(split), section); }

}  // namespace deephinge::data::paths
