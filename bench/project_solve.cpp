// Links: deephinge::project
// bench_project_solve CONFIG FOLDER TOLERANCE: grounds a project, writes its program and answer to the folder as raw
// arrays, and prints the seconds of the solver's set-up and solve.
#include <fmt/core.h>

#include "arrays.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/learn/rule_weights.hpp"
#include "deephinge/project/commands.hpp"

namespace deephinge {
namespace {

bool solve_project(const std::filesystem::path& config, const std::filesystem::path& folder, double tolerance) {
  mpi::Group group;
  const auto project = project::open_model({config}, {group}).project;
  const auto rules = project.rules(project::Phase::infer);
  const auto weights = learn::written_weights(rules);
  const auto program =
      ground::ground(learn::whole_database(project.source(), data::Split::test, project.schema()), rules).program;

  solve::Solution solution;
  const Stopwatch clock;
  solve::solve(solve::Problem(program), {weights}, {.gap = tolerance, .violation = tolerance, .polish = false},
               solution);
  fmt::print("{}\n", clock.seconds());

  write_array(folder / "starts", program.starts);
  write_array(folder / "columns", program.columns);
  write_array(folder / "coefficients", program.coefficients);
  write_array(folder / "constants", program.constants);
  write_array(folder / "groups", program.groups);
  write_array(folder / "kinds", program.kinds);
  write_array(folder / "weights", weights);
  write_array(folder / "values", solution.values);
  return solution.status == solve::Status::optimal;
}

}  // namespace
}  // namespace deephinge

int main(int argc, char** argv) try {
  if (argc != 4) throw deephinge::InputError("usage: bench_project_solve CONFIG FOLDER TOLERANCE");
  if (!deephinge::solve_project(argv[1], argv[2], std::stod(argv[3]))) throw deephinge::SolveError("not solved");
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
