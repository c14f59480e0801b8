// The commands that make datasets of the standard tasks. Under mpirun, the root does their work.
#include "commands.hpp"
#include "deephinge/datasets/mnist_addition.hpp"

namespace deephinge::cli {
namespace {

constexpr std::size_t kMostExamples = 1'000'000'000;

void add_mnist_addition(const Commands& commands, CLI::App& prepare) {
  struct Arguments {
    std::filesystem::path mnist;
    std::filesystem::path output;
    datasets::AdditionOptions options;
  };
  auto given = std::make_shared<Arguments>();
  auto& command =
      commands.add(prepare, "mnist-addition", "Sums of numbers that are written in MNIST images", given,
                   [](const Arguments& arguments, const project::Context& context) {
                     if (!context.group.root()) return;
                     const auto counts = datasets::prepare_mnist_addition(datasets::read_mnist(arguments.mnist),
                                                                          arguments.options, arguments.output);
                     context.note(fmt::format("wrote {}: {} training, {} validation and {} test additions",
                                              arguments.output.string(), counts.train, counts.validation, counts.test));
                   });
  auto& options = given->options;
  const CLI::Range count(std::size_t{0}, kMostExamples);
  command.add_option("--mnist", given->mnist, "The folder of the four IDX files")->required();
  command.add_option("-o,--output", given->output, "The dataset to write")->required();
  command.add_option("--digits", options.digits, "The digits of each number, for long-addition.yaml")
      ->check(CLI::Range(1, 1000));
  command.add_option("--train", options.train, "Training additions; by default, all that the images make")
      ->check(count);
  command.add_option("--validation", options.validation, "Additions to hold out of the training images")->check(count);
  command.add_option("--test", options.test, "Test additions; by default, all")->check(count);
  command.add_option("--noise", options.noise, "Adds Local, whose digit is redrawn with this probability")
      ->check(CLI::Range(0.0, 1.0));
  command.add_option("--seed", options.seed, "Decides the pairs and the noise");
}

}  // namespace

void add_prepare_commands(const Commands& commands) {
  auto& prepare = *commands.app.add_subcommand("prepare", "Make the dataset of a standard task")->require_subcommand(1);
  add_mnist_addition(commands, prepare);
}

}  // namespace deephinge::cli
