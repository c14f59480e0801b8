// The commands that look into a model or its data: check, explain and import.
#include "commands.hpp"
#include "deephinge/base/text.hpp"
#include "deephinge/project/explain.hpp"
#include "deephinge/project/inspect.hpp"

namespace deephinge::cli {
namespace {

struct ExplainArguments {
  project::ModelRequest model;
  std::string atom;
  project::ExplainOptions options;
};

struct ImportArguments {
  project::ModelRequest model;
  std::filesystem::path output;
};

void check_model(const project::ModelRequest& model, const project::Context& context) {
  const auto phases = project::check(model, context);
  if (context.group.root()) print(project::check_text(phases));
  context.note("no fault was found; whether the hard rules can all hold shows only in solving");
}

void explain_atom(const ExplainArguments& given, const project::Context& context) {
  if (context.group.root()) {
    print(project::explanation_text(project::explain(given.model, given.atom, given.options, context)));
  }
}

void import_model(const ImportArguments& given, const project::Context& context) {
  const auto project = project::open_without_networks(given.model, context);
  if (!context.group.root()) return;
  if (given.output.extension() != ".h5") {
    throw InputError("{}: a dataset's name must end in .h5; choose another --output", given.output.string());
  }
  for (const auto& [split, examples] : project::import_dataset(project, given.output, context)) {
    context.note(fmt::format("{}: {}", name(split), counted(examples, "independent example")));
  }
  context.note("wrote " + given.output.string());
}

void add_explain(const Commands& commands) {
  auto given = std::make_shared<ExplainArguments>();
  auto& command =
      commands.add(commands.app, "explain", "List the ground rules that push an atom up and down", given, explain_atom);
  add_model(command, given->model, commands);
  command.get_option("MODEL")->description("The output folder of a run, or a model file");
  command.add_option("ATOM", given->atom, "Such as \"Knows('a', 'b')\"")->required();
  command.add_option("--top", given->options.most, "The most ground rules to list each way")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
}

}  // namespace

void add_inspect_commands(const Commands& commands) {
  auto checked = std::make_shared<project::ModelRequest>();
  add_model(commands.add(commands.app, "check", "Validate a model and count its ground rules, without solving", checked,
                         check_model),
            *checked, commands);

  add_explain(commands);

  auto imported = std::make_shared<ImportArguments>();
  auto& command = commands.add(commands.app, "import", "Store a model's data as a dataset of independent examples",
                               imported, import_model);
  add_model(command, imported->model, commands);
  command.add_option("-o,--output", imported->output, "The dataset to write")->required();
}

}  // namespace deephinge::cli
