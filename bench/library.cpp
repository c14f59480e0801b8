// Links: deephinge::project
// bench_library MODEL [DATASET]: infers through the library, after an epoch of training if there is a dataset, and
// prints the parameters' hash and the energy. package.py does the same in Python.
#include <fmt/core.h>

#include "deephinge/project/commands.hpp"

namespace deephinge {
namespace {

void train_and_infer(project::ModelRequest request) {
  mpi::Group group;
  const project::Context context{group};
  const bool trains = !request.data.empty();
  if (trains) request.overrides.options["epochs"] = {"1"};
  const auto model = project::open_model(request, context);
  learn::Seconds seconds;
  const auto parameters = trains ? project::fit(model.project, {}, context, seconds).parameters
                                 : project::untrained_parameters(model.project);
  const project::Predictor predictor(model.project, project::Phase::infer, data::Split::test, trains, context);
  const auto inference = predictor.infer(parameters, seconds);
  project::require_optimal(inference.certificate);
  predictor.evaluate(inference);
  if (trains) fmt::print("{:016x} ", parameters.hash());
  fmt::print("{}\n", inference.certificate.energy);
}

}  // namespace
}  // namespace deephinge

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) throw deephinge::InputError("usage: bench_library MODEL [DATASET]");
  deephinge::train_and_infer({.model = argv[1], .data = argc == 3 ? argv[2] : ""});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
