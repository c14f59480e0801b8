// PSL's options that are not simply another name for a setting.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "deephinge/project/config.hpp"

namespace deephinge::project {

/// The settings, by name and value, that a PSL option stands for; nothing if it is not such an option.
std::optional<std::vector<std::pair<std::string, std::string>>> translate_psl_option(const std::string& name,
                                                                                     const Option& option);

/// The options that are read where they are used: by the config reader, the evaluators or the output.
std::span<const std::string> options_read_elsewhere();

/// For an option that would change PSL's results but cannot be changed here, the value that always holds.
std::optional<std::string_view> fixed_psl_value(std::string_view name);

/// Whether an option tunes Java's databases, solvers or logging, and so has no meaning here.
bool is_java_option(std::string_view name);

}  // namespace deephinge::project
