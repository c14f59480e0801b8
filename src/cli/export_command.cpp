// The command that hands a trained network to PyTorch.
#include "commands.hpp"
#include "deephinge/project/safetensors.hpp"

namespace deephinge::cli {
namespace {

struct ExportArguments {
  std::filesystem::path run;
  std::filesystem::path output;
  std::string network;
};

void export_network(const ExportArguments& given, const project::Context& context) {
  if (given.output.extension() != ".safetensors") {
    throw InputError("{}: the name must end in .safetensors; choose another --output", given.output.string());
  }
  if (!context.group.root()) return;
  project::write_safetensors(given.output, project::stored_state_dict(given.run, given.network));
  context.note("wrote " + given.output.string());
}

}  // namespace

void add_export_command(const Commands& commands) {
  auto given = std::make_shared<ExportArguments>();
  auto& command =
      commands.add(commands.app, "export", "Write a trained network as a safetensors file", given, export_network);
  command.add_option("RUN", given->run, "The folder of a trained model")->required();
  command.add_option("-o,--output", given->output, "The file to write")->required();
  command.add_option("--network", given->network, "Its name, if the model has several");
}

}  // namespace deephinge::cli
