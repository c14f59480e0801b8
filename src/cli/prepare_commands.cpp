// The commands that make datasets of the standard tasks. Under mpirun, the root does their work.
#include <fmt/format.h>

#include "commands.hpp"
#include "deephinge/datasets/citation.hpp"
#include "deephinge/datasets/mnist_addition.hpp"
#include "deephinge/datasets/sudoku.hpp"

namespace deephinge::cli {
namespace {

constexpr std::size_t kMostExamples = 1'000'000'000;
constexpr std::size_t kMostPuzzles = 1'000'000;

/// What a preparer reads, what it writes, and its own options.
template <class Options>
struct Preparation {
  std::filesystem::path folder;
  std::filesystem::path output;
  Options options;
};

/// `write` makes the dataset, and returns words for what is in it.
template <class Options, class Write>
CLI::App& add_preparer(const Commands& commands, CLI::App& prepare, const char* name, const char* description,
                       const std::shared_ptr<Preparation<Options>>& given, Write write) {
  auto& command =
      commands.add(prepare, name, description, given, [write](const auto& arguments, const project::Context& context) {
        if (!context.group.root()) return;
        context.note(fmt::format("wrote {}: {}", arguments.output.string(), write(arguments, context.warn)));
      });
  command.add_option("-o,--output", given->output, "The dataset to write")->required();
  return command;
}

std::string split_sizes(std::size_t train, std::size_t validation, std::size_t test, std::string_view things) {
  return fmt::format("{} training, {} validation and {} test {}", train, validation, test, things);
}

std::string write_additions(const Preparation<datasets::AdditionOptions>& given, const Warn& /*warn*/) {
  const auto counts = datasets::prepare_mnist_addition(datasets::read_mnist(given.folder), given.options, given.output);
  return split_sizes(counts.train, counts.validation, counts.test, "additions");
}

void add_mnist_addition(const Commands& commands, CLI::App& prepare) {
  auto given = std::make_shared<Preparation<datasets::AdditionOptions>>();
  auto& command = add_preparer(commands, prepare, "mnist-addition", "Sums of numbers that are written in MNIST images",
                               given, write_additions);
  auto& options = given->options;
  const CLI::Range count(std::size_t{0}, kMostExamples);
  command.add_option("--mnist", given->folder, "The folder of the four IDX files")->required();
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

struct CitationOptions {
  std::string name;
  std::uint64_t seed = 0;
};

std::string write_citation(const Preparation<CitationOptions>& given, const Warn& warn) {
  const auto& [name, seed] = given.options;
  const auto citations = datasets::read_citations(given.folder, name, name == "cora" ? 7 : 6, warn);
  const auto counts = datasets::prepare_citation(citations, seed, given.output);
  return fmt::format("{} papers, {} links, and {}; the topics from 0 are {}", citations.ids.size(),
                     citations.links.size(), split_sizes(counts.train, counts.validation, counts.test, "labels"),
                     fmt::join(citations.topic_names, ", "));
}

void add_citation(const Commands& commands, CLI::App& prepare) {
  auto given = std::make_shared<Preparation<CitationOptions>>();
  auto& command =
      add_preparer(commands, prepare, "citation", "The topics of papers that cite each other", given, write_citation);
  command.add_option("--files", given->folder, "The folder of NAME.content and NAME.cites")->required();
  command.add_option("--name", given->options.name, "Which network")
      ->required()
      ->check(CLI::IsMember({"cora", "citeseer"}));
  command.add_option("--seed", given->options.seed, "Decides the split");
}

std::string write_sudoku(const Preparation<datasets::SudokuOptions>& given, const Warn& /*warn*/) {
  const auto& options = given.options;
  datasets::prepare_sudoku(datasets::read_mnist(given.folder), options, given.output);
  return split_sizes(options.training_puzzles(), options.validation, options.test, "puzzles");
}

void add_sudoku(const Commands& commands, CLI::App& prepare) {
  auto given = std::make_shared<Preparation<datasets::SudokuOptions>>();
  auto& command =
      add_preparer(commands, prepare, "sudoku", "Sudoku grids of MNIST images, valid or not", given, write_sudoku);
  auto& options = given->options;
  const CLI::Range count(std::size_t{0}, kMostPuzzles);
  command.add_option("--mnist", given->folder, "The folder of the four IDX files")->required();
  command.add_option("--size", options.size, "The cells in a row: 4 or 9")->required();
  command.add_option("--train", options.train, "Training puzzles; by default 50 of size 4, or 100 of size 9")
      ->check(count);
  command.add_option("--validation", options.validation, "Puzzles to hold out of the training images")->check(count);
  command.add_option("--test", options.test, "Test puzzles; by default 1000")->check(count);
  command.add_option("--seed", options.seed, "Decides the grids and their images");
}

}  // namespace

void add_prepare_commands(const Commands& commands) {
  auto& prepare = *commands.app.add_subcommand("prepare", "Make the dataset of a standard task")->require_subcommand(1);
  add_mnist_addition(commands, prepare);
  add_citation(commands, prepare);
  add_sudoku(commands, prepare);
}

}  // namespace deephinge::cli
