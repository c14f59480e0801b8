// Suggestions for misspelt names.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace deephinge {

/// "; did you mean 'NAME'?" for the nearest of the known names, ignoring case, or nothing if none is near.
std::string did_you_mean(std::string_view name, std::span<const std::string> known);

}  // namespace deephinge
