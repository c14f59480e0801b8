// Links: deephinge::solve
// Times the solver alone, on one program of each family. Small programs are solved at the tolerance of training.
#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "../tests/solve/families.hpp"
#include "deephinge/base/stopwatch.hpp"

namespace deephinge::solve {
namespace {

using families::Model;
using Draw = std::function<Model(Random&)>;

Options training() { return {.gap = 1e-3, .violation = 1e-3, .polish = false}; }

/// Cycles through many draws, so that the branch predictor cannot learn one.
void time_small(benchmark::State& state, const Draw& draw) {
  Random random(1);
  std::vector<Model> models;
  std::generate_n(std::back_inserter(models), 128, [&] { return draw(random); });
  std::vector<Problem> problems;
  const Stopwatch stopwatch;
  problems.reserve(models.size());
  for (const Model& model : models) problems.emplace_back(model.program, model.pins);
  state.counters["setup_us"] = 1e6 * stopwatch.seconds() / models.size();
  const Options options = training();
  Solution solution;
  std::size_t count = 0;
  double sweeps = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const std::size_t next = count++ % models.size();
    solve(problems[next], models[next].values(), options, solution);
    sweeps += solution.sweeps;
    if (solution.status != Status::optimal) state.SkipWithError("not optimal");
  }
  state.counters["sweeps"] = sweeps / count;
}

/// Set-up and one cold solve.
void time_large(benchmark::State& state, const Draw& draw) {
  Random random(1);
  const Model model = draw(random);
  Solution solution;
  for ([[maybe_unused]] const auto iteration : state) {
    const Stopwatch stopwatch;
    const Problem problem(model.program, model.pins);
    state.counters["setup_ms"] = 1e3 * stopwatch.seconds();
    solve(problem, model.values(), {}, solution);
    if (solution.status != Status::optimal) state.SkipWithError("not optimal");
  }
  state.counters["rows"] = model.program.rows();
  state.counters["sweeps"] = solution.sweeps;
}

/// Solves again and again while the inputs and a weight drift, as in full-batch learning.
void time_warm(benchmark::State& state, const Draw& draw) {
  Random random(1);
  Model model = draw(random);
  const Problem problem(model.program, model.pins);
  WarmStart warm;
  Solution solution;
  solve(problem, model.values(), training(), solution, &warm);
  for ([[maybe_unused]] const auto iteration : state) {
    state.PauseTiming();
    model.weights[0] *= random.uniform(0.98, 1.02);
    for (double& input : model.inputs) input = std::min(input * random.uniform(0.95, 1.05), 1.0);
    state.ResumeTiming();
    solve(problem, model.values(), training(), solution, &warm);
  }
  state.counters["sweeps"] = solution.sweeps;
}

void add_small(const std::string& name, const Draw& draw) {
  benchmark::RegisterBenchmark(name.c_str(), time_small, draw)->Unit(benchmark::kMicrosecond);
}

void add_large(const std::string& name, const Draw& draw, decltype(&time_large) timer = time_large) {
  benchmark::RegisterBenchmark(name.c_str(), timer, draw)
      ->Unit(benchmark::kMillisecond)
      ->MeasureProcessCPUTime()
      ->UseRealTime();
}

void add_all() {
  using namespace families;
  for (const auto& [name, level] : {std::pair<std::string, double>{"untrained", 0}, {"trained", 8}}) {
    const double confidence = level;
    add_small("addition/latent/" + name, [=](Random& r) { return addition(r, true, confidence, false); });
    add_small("addition/latent_noisy/" + name, [=](Random& r) { return addition(r, true, confidence, true); });
    add_small("addition/map_noisy/" + name, [=](Random& r) { return addition(r, false, confidence, true); });
    for (const std::size_t columns : {2, 15}) {
      add_small("addition/columns_" + std::to_string(columns) + "/" + name,
                [=](Random& r) { return long_addition(r, columns, confidence); });
    }
  }
  for (const auto& [name, row_kind] :
       {std::pair<std::string, RowKind>{"squared", RowKind::squared_hinge}, {"linear", RowKind::hinge}}) {
    const RowKind kind = row_kind;
    add_large("classification/random/" + name, [=](Random& r) { return classification(r, 20'000, kind, 1); });
    add_large("classification/skewed/" + name, [=](Random& r) { return classification(r, 20'000, kind, 3); });
    add_large("classification/scored/" + name, [=](Random& r) { return scored_classification(r, 18'000, kind); });
    add_large("links/hard_symmetry/" + name, [=](Random& r) { return links(r, 102, kind, RowKind::equality); });
    add_large("links/heavy_symmetry/" + name, [=](Random& r) { return links(r, 102, kind, kind); });
  }
  add_large("ratings", [](Random& r) { return ratings(r, 1000); });
  add_large("chain", [](Random&) { return chain(100'000); });
  const Draw draw_citations = [](Random& r) { return citations(r, 2708); };
  add_large("citations/cold", draw_citations);
  add_large("citations/warm", draw_citations, time_warm);
  add_large("ten_million", [](Random& r) { return classification(r, 180'000, RowKind::squared_hinge, 1); });
}

}  // namespace
}  // namespace deephinge::solve

int main(int argc, char** argv) {
  deephinge::solve::add_all();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
