// The declarations of the commands. Each adds its options, and a callback that fills the invocation if it is chosen.
#pragma once

#include <CLI/CLI.hpp>

#include "invocation.hpp"

namespace deephinge::cli {

struct Commands {
  CLI::App& app;
  Invocation& invocation;
  const project::Project::NetworkFactory& foreign;

  /// A subcommand of `parent` whose work, on `options`, is to be done if it is chosen. The options stay alive.
  template <class Options, class Work>
  CLI::App& add(CLI::App& parent, const char* name, const char* description, const std::shared_ptr<Options>& options,
                Work work) const {
    auto& command = *parent.add_subcommand(name, description);
    add_threads(command);
    command.callback([&invocation = invocation, options, work] {
      invocation.work = [options, work](const project::Context& context) { work(*options, context); };
    });
    return command;
  }

  void add_threads(CLI::App& command) const {
    command.add_option("--threads", invocation.threads, "Threads for each rank; by default, its share of the cores")
        ->check(CLI::Range(1, 4096));
  }
};

/// Sets an override, as -D does.
void set_override(project::ModelRequest& model, const std::string& name, const std::string& value,
                  const std::string& flag);
void add_overrides(CLI::App& command, project::ModelRequest& model);
/// MODEL, --data and -D.
void add_model(CLI::App& command, project::ModelRequest& model, const Commands& commands);

void add_run_commands(const Commands& commands);
void add_inspect_commands(const Commands& commands);
void add_export_command(const Commands& commands);
void add_prepare_commands(const Commands& commands);
void add_reproduce_command(const Commands& commands);
/// The options of the program itself, which are PSL's.
void add_psl_options(const Commands& commands);

}  // namespace deephinge::cli
