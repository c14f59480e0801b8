// Trains a model and scores its test split, alone or under mpirun: train_and_score MODEL [DATASET]
#include <deephinge/project/commands.hpp>

using namespace deephinge;

void train_and_score(const project::ModelRequest& request, const project::Context& context) {
  const auto model = project::open_model(request, context);
  learn::Seconds seconds;
  const auto fit = project::fit(model.project, {}, context, seconds);
  const project::Predictor predictor(model.project, project::Phase::infer, data::Split::test, true, context);
  const auto inference = predictor.infer(fit.parameters, seconds);
  project::require_optimal(inference.certificate);
  for (const auto& metric : predictor.evaluate(inference)) {
    for (const auto& figure : metric.figures) fmt::print("{} {} {:.4f}\n", metric.predicate, figure.name, figure.value);
  }
}

int main(int count, char** words) {
  auto group = mpi::Group::world();
  int code = 0;
  try {
    if (count < 2) throw InputError("usage: train_and_score MODEL [DATASET]");
    group.together([&] { train_and_score({.model = words[1], .data = count > 2 ? words[2] : ""}, {group}); });
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    code = 1;
  }
  group.finish();
  return code;
}
