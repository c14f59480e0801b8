#include <algorithm>

#include "commands.hpp"

namespace deephinge::cli {

void set_override(project::ModelRequest& model, const std::string& name, const std::string& value,
                  const std::string& flag) {
  model.overrides.options[name] = {value, {flag}};
}

void add_overrides(CLI::App& command, project::ModelRequest& model) {
  const auto assign = [&model](const std::vector<std::string>& assignments) {
    for (const auto& text : assignments) {
      const auto equals = text.find('=');
      if (equals == std::string::npos) throw InputError("-D {}: write it as name=value", text);
      set_override(model, text.substr(0, equals), text.substr(equals + 1), "-D");
    }
  };
  command.add_option_function<std::vector<std::string>>("-D", assign, "A setting; `deephinge settings` lists them")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void add_model(CLI::App& command, project::ModelRequest& model, const Commands& commands) {
  model.foreign = commands.foreign;
  command.add_option("MODEL", model.model, "A model file, or the folder of a trained model")->required();
  command.add_option("--data", model.data, "A dataset, in place of the data that the model lists");
  add_overrides(command, model);
}

Invocation parse_arguments(std::vector<std::string> arguments, const project::Project::NetworkFactory& foreign) {
  Invocation invocation;
  CLI::App app("Trains and runs Deep Hinge-Loss Markov Random Fields, alone or under mpirun.", "deephinge");
  app.set_version_flag("-v,--version", "deephinge " DEEPHINGE_VERSION);
  app.require_subcommand(0, 1);
  const Commands commands{app, invocation, foreign};
  add_prepare_commands(commands);
  add_run_commands(commands);
  add_inspect_commands(commands);
  add_export_command(commands);
  add_reproduce_command(commands);
  auto& settings = *app.add_subcommand("settings", "List the settings, with their defaults");
  settings.callback([&] { invocation.text = project::settings_reference(); });
  commands.add_threads(settings);
  add_psl_options(commands);

  if (arguments.empty()) throw InputError("no command was given\n{}", app.help());
  std::ranges::replace(arguments, std::string("-int"), std::string("--int-ids"));
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError("{}; see --help", error.what());
    std::ostringstream text;
    app.exit(error, text);
    return {.text = text.str()};
  }
  return invocation;
}

}  // namespace deephinge::cli
