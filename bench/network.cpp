// Links: deephinge::neural
// Times the forward and backward passes on one core. A benchmark is named NETWORK/ROWS, and an item is a row.
#include "deephinge/neural/network.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "deephinge/base/random.hpp"
#include "deephinge/neural/fixed_point.hpp"
#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/neural/optimiser.hpp"

namespace {

using namespace deephinge;
using namespace deephinge::neural;
using enum LayerSpec::Kind;

struct Case {
  NetworkSpec spec;
  Shape input;
  std::size_t words = 0;  ///< The entries in a sparse row; 0 for dense rows.
  Warp warp;
};

/// Random rows, as bytes or as bags of words.
class Features {
 public:
  Features(const Case& test, std::size_t rows) {
    Random random(1);
    bytes_.resize(test.words == 0 ? rows * test.input.size() : 0);
    std::ranges::generate(bytes_, [&] { return static_cast<std::uint8_t>(random.bits()); });
    for (std::size_t row = 0; row <= rows; ++row) starts_.push_back(row * test.words);
    for (std::size_t entry = 0; entry < rows * test.words; ++entry) {
      const std::size_t band = test.input.size() / test.words;
      columns_.push_back(static_cast<std::uint32_t>(entry % test.words * band + random.below(band)));
    }
    values_.assign(columns_.size(), 1);
  }

  Inputs inputs(std::span<const std::uint32_t> rows) const {
    if (bytes_.empty()) return {SparseMatrix{starts_, columns_, values_}, rows};
    return {ByteMatrix{bytes_, 1.0F / 255}, rows};
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint64_t> starts_;
  std::vector<std::uint32_t> columns_;
  std::vector<float> values_;
};

/// As in training: forward on every chunk of rows, then backward on each, and one exact sum of their gradients.
void passes(benchmark::State& state, const Case& test) {
  const auto count = static_cast<std::size_t>(state.range(0));
  const Network network(test.spec, test.input);
  const Features features(test, count);
  std::vector<float> parameters(network.parameter_count());
  network.initialise(parameters, 2);
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<std::uint64_t> keys(rows.begin(), rows.end());

  const double density = test.words == 0 ? 1 : static_cast<double>(test.words) / static_cast<double>(test.input.size());
  const std::size_t chunk = network.preferred_rows(density);
  std::vector<Tape> tapes((count + chunk - 1) / chunk);
  std::vector<float> outputs(count * network.outputs());
  std::vector<float> gradient(parameters.size());
  std::vector<std::int64_t> sum(parameters.size());
  const auto part = [&](auto& all, std::size_t number, std::size_t width) {
    return std::span(all).subspan(number * chunk * width, std::min(chunk, count - number * chunk) * width);
  };
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t i = 0; i < tapes.size(); ++i) {
      const Noise noise{.training = true, .keys = part(keys, i, 1), .warp = test.warp};
      network.forward(parameters, features.inputs(part(rows, i, 1)), noise, tapes[i],
                      part(outputs, i, network.outputs()));
    }
    for (std::size_t i = 0; i < tapes.size(); ++i) {
      network.backward(parameters, tapes[i], part(outputs, i, network.outputs()), gradient);
      if (tapes.size() > 1 && !accumulate(gradient, sum)) state.SkipWithError("a gradient is not finite");
    }
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void adam(benchmark::State& state) {
  std::vector<float> parameters(static_cast<std::size_t>(state.range(0)), 1);
  const std::vector<float> gradient = parameters;
  std::vector<float> first = parameters;
  std::vector<float> second = parameters;
  for ([[maybe_unused]] auto iteration : state) adam_step({}, 10, parameters, gradient, first, second);
}

void fixed_point_sum(benchmark::State& state) {
  const std::vector<float> gradient(static_cast<std::size_t>(state.range(0)), 1e-3F);
  std::vector<std::int64_t> sum(gradient.size());
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(accumulate(gradient, sum));
}

void add_network(const char* name, const Case& test, const std::vector<std::int64_t>& rows = {1, 7, 64, 1000}) {
  benchmark::RegisterBenchmark(name, passes, test)->ArgsProduct({rows})->Unit(benchmark::kMicrosecond);
}

}  // namespace

BENCHMARK(adam)->Arg(44426)->Unit(benchmark::kMicrosecond);
BENCHMARK(fixed_point_sum)->Arg(44426)->Unit(benchmark::kMicrosecond);

int main(int argc, char** argv) {
  // clang-format off
  const NetworkSpec lenet{{{convolution, 6, 5}, {max_pool, 0, 2}, {relu},
                           {convolution, 16, 5}, {max_pool, 0, 2}, {relu},
                           {dense, 120}, {relu}, {dense, 84}, {relu}, {dense, 10}, {softmax}}};
  const NetworkSpec colour{{{convolution, 32, 3, 1, 1}, {relu},
                            {convolution, 64, 3, 2, 1}, {relu},
                            {convolution, 64, 3, 2, 1}, {relu},
                            {dense, 10}, {softmax}}};
  // clang-format on
  const NetworkSpec wide{{{dense, 1024}, {relu}, {dense, 1024}, {relu}, {dense, 10}, {softmax}}};
  const NetworkSpec words{{{.kind = dropout, .rate = 0.5}, {dense, 64}, {relu}, {dense, 7}, {softmax}}};
  add_network("lenet", {lenet, {1, 28, 28}});
  add_network("lenet_warped", {.spec = lenet, .input = {1, 28, 28}, .warp = {15, 0.15, 0.2, 2.5}}, {64});
  add_network("colour", {colour, {3, 32, 32}});
  add_network("wide", {wide, {784, 1, 1}});
  add_network("sparse_1433", {words, {1433, 1, 1}, 18}, {1, 7, 2708});
  add_network("sparse_3703", {words, {3703, 1, 1}, 32}, {2708});
  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("instruction_set", instruction_set_name());
  benchmark::RunSpecifiedBenchmarks();
}
