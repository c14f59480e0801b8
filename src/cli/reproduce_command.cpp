#include "commands.hpp"
#include "deephinge/datasets/reproduce.hpp"

namespace deephinge::cli {

void add_reproduce_command(const Commands& commands) {
  struct Arguments {
    datasets::ReproduceOptions options;
    project::ModelRequest model;  ///< Only for its overrides.
  };
  auto given = std::make_shared<Arguments>();
  auto& command = commands.add(commands.app, "reproduce", "Run the published experiment on noisy MNIST addition", given,
                               [](Arguments arguments, const project::Context& context) {
                                 arguments.options.settings = arguments.model.overrides.options;
                                 print(datasets::reproduce(arguments.options, context));
                               });
  command.parse_complete_callback([&invocation = commands.invocation] { invocation.trains = true; });
  auto& options = given->options;
  command.add_option("--mnist", options.mnist, "The folder of the four IDX files")->required();
  command.add_option("-o,--output", options.output, "The folder for the results")->required();
  command.add_option("--splits", options.splits, "The draws of the data; by default, 10")->check(CLI::Range(1, 100));
  command.add_option("--variants", options.variants, "The parts to run, with commas between; by default, all")
      ->delimiter(',')
      ->check(CLI::IsMember(datasets::reproduce_variants()));
  command.add_flag("--overwrite", options.overwrite, "Replace earlier results in that folder");
  add_overrides(command, given->model);
}

}  // namespace deephinge::cli
