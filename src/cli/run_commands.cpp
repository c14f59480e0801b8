// The commands that take a model file.
#include "commands.hpp"

namespace deephinge::cli {
namespace {

struct RunArguments {
  project::ModelRequest model;
  project::RunRequest run;
};

CLI::App& add_run(const Commands& commands, const char* name, const char* description,
                  const std::shared_ptr<RunArguments>& arguments) {
  auto& command = commands.add(
      commands.app, name, description, arguments,
      [](const RunArguments& given, const auto& context) { run_and_tell(given.model, given.run, context); });
  add_model(command, arguments->model, commands);
  command.add_option("-o,--output", arguments->run.output, "The folder for the results")->required();
  command.add_flag("--overwrite", arguments->run.overwrite, "Replace an earlier run in that folder");
  return command;
}

void add_train(const Commands& commands) {
  auto arguments =
      std::make_shared<RunArguments>(RunArguments{.run = {.command = project::RunRequest::Command::train}});
  auto& command =
      add_run(commands, "train", "Learn a model's networks and rule weights, and score the test split", arguments);
  command.parse_complete_callback([&invocation = commands.invocation] { invocation.trains = true; });
  command.add_flag("--resume", arguments->run.resume, "Go on from the folder's checkpoint, if it has one")
      ->excludes("--overwrite");
  for (const auto& [name, meaning] :
       {std::pair("loss", "energy, structured-perceptron, binary-cross-entropy or squared-error"),
        {"epochs", "Passes over the training examples"},
        {"batch", "Examples in a step, over all ranks; 0 is all of them"},
        {"seed", "Decides the first parameters, the batches and all noise"}}) {
    const auto flag = fmt::format("--{}", name);
    command.add_option_function<std::string>(
        flag,
        [arguments, name = name, flag](const std::string& value) { set_override(arguments->model, name, value, flag); },
        meaning);
  }
}

void add_infer(const Commands& commands) {
  auto arguments =
      std::make_shared<RunArguments>(RunArguments{.run = {.command = project::RunRequest::Command::infer}});
  auto& command = add_run(commands, "infer", "Find the most probable values of a model's targets", arguments);
  const auto choose = [arguments](const std::string& text) {
    for (const auto split : data::kSplits) arguments->run.split = text == name(split) ? split : arguments->run.split;
  };
  command.add_option_function<std::string>("--split", choose, "The split to infer; by default, test")
      ->check(CLI::IsMember({"train", "validation", "test"}));
}

}  // namespace

void add_run_commands(const Commands& commands) {
  add_train(commands);
  add_infer(commands);
}

}  // namespace deephinge::cli
