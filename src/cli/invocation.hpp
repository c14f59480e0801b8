// What the arguments ask for.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "deephinge/project/commands.hpp"

namespace deephinge::cli {

struct Invocation {
  std::function<void(const project::Context&)> work;  ///< Empty if there is only text to print.
  std::string text;                                   ///< Such as the help.
  int threads = 0;
  bool trains = false;  ///< Whether the layout is worth showing, and a signal should bring a checkpoint.
};

/// Throws InputError for bad usage.
Invocation parse_arguments(std::vector<std::string> arguments, const project::Project::NetworkFactory& foreign);

/// To standard output. Throws InputError if that fails.
void print(std::string_view text);

/// Runs a model, and says how it ended.
void run_and_tell(const project::ModelRequest& model, project::RunRequest request, const project::Context& context);

}  // namespace deephinge::cli
