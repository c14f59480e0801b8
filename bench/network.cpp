// Links: deephinge::neural
// Times the forward and backward passes on one core. A benchmark is named NETWORK/ROWS, and an item is a row.
// Besides Google Benchmark's options, it takes --instruction_set=NAME, and --answer=FOLDER for one pass as raw arrays.
#include "deephinge/neural/network.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "arrays.hpp"
#include "deephinge/base/error.hpp"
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

  double density() const { return words == 0 ? 1 : static_cast<double>(words) / static_cast<double>(input.size()); }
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

  void write(const std::filesystem::path& folder) const {
    write_array(folder / "bytes", bytes_);
    write_array(folder / "columns", columns_);
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint64_t> starts_;
  std::vector<std::uint32_t> columns_;
  std::vector<float> values_;
};

/// Forward on every chunk of rows, then backward on each. As in training, a chunk is one call, and the gradients of
/// several parts go to one exact sum. The outputs serve as their own gradient.
class Passes {
 public:
  Passes(const Case& test, std::size_t count)
      : network_(test.spec, test.input),
        features_(test, count),
        warp_(test.warp),
        part_(network_.preferred_rows(test.density())),
        chunk_(part_ * network_.preferred_parts(test.density())),
        rows_(count),
        keys_(count),
        tapes_((count + chunk_ - 1) / chunk_),
        outputs_(count * network_.outputs()),
        parameters_(network_.parameter_count()),
        gradient_(parameters_.size()),
        sum_(count > part_ ? parameters_.size() : 0) {
    network_.initialise(parameters_, 2);
    std::iota(rows_.begin(), rows_.end(), 0);
    std::iota(keys_.begin(), keys_.end(), 0);
  }

  /// Returns whether the gradients are finite.
  bool run(bool training) {
    const std::size_t width = network_.outputs();
    for (std::size_t i = 0; i < tapes_.size(); ++i) {
      const Noise noise{.training = training, .keys = chunk(keys_, i, 1), .warp = warp_};
      network_.forward(parameters_, features_.inputs(chunk(rows_, i, 1)), noise, tapes_[i], chunk(outputs_, i, width));
    }
    if (sum_.empty()) {
      network_.backward(parameters_, tapes_.front(), outputs_, gradient_);
      return true;
    }
    for (std::size_t i = 0; i < tapes_.size(); ++i) {
      std::vector<std::size_t> ends;
      const std::size_t rows = chunk(rows_, i, 1).size();
      for (std::size_t first = 0; first < rows; first += part_) ends.push_back(std::min(first + part_, rows));
      if (!network_.add_gradients(parameters_, tapes_[i], chunk(outputs_, i, width), ends, sum_)) return false;
    }
    return true;
  }

  /// Of the first run.
  void write(const std::filesystem::path& folder) {
    if (!sum_.empty()) to_float(sum_, 1, gradient_);
    features_.write(folder);
    write_array(folder / "parameters", in_pytorch_order(parameters_));
    write_array(folder / "gradient", in_pytorch_order(gradient_));
    write_array(folder / "outputs", outputs_);
  }

 private:
  template <class T>
  std::span<T> chunk(std::vector<T>& all, std::size_t number, std::size_t width) const {
    return std::span(all).subspan(number * chunk_ * width, std::min(chunk_, rows_.size() - number * chunk_) * width);
  }

  std::vector<float> in_pytorch_order(std::span<const float> values) const {
    std::vector<float> ordered;
    for (const Tensor& tensor : network_.tensors()) {
      std::ranges::copy(export_tensor(tensor, values), std::back_inserter(ordered));
    }
    return ordered;
  }

  Network network_;
  Features features_;
  Warp warp_;
  std::size_t part_;
  std::size_t chunk_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint64_t> keys_;
  std::vector<Tape> tapes_;
  std::vector<float> outputs_;
  std::vector<float> parameters_;
  std::vector<float> gradient_;
  std::vector<std::int64_t> sum_;
};

void time_passes(benchmark::State& state, const Case& test, const std::string& answer) {
  Passes passes(test, static_cast<std::size_t>(state.range(0)));
  // The first run is not timed, since it allocates the tapes. An answer has no dropout, so that a peer can repeat it.
  bool finite = passes.run(answer.empty());
  if (!answer.empty()) passes.write(answer);
  for ([[maybe_unused]] auto iteration : state) finite &= passes.run(true);
  if (!finite) state.SkipWithError("a gradient is not finite");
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

void add_networks(const std::string& answer) {
  const auto add = [&](const char* name, const Case& test, const std::vector<std::int64_t>& rows = {1, 7, 64, 1000}) {
    benchmark::RegisterBenchmark(name, time_passes, test, answer)->ArgsProduct({rows})->Unit(benchmark::kMicrosecond);
  };
  // clang-format off
  const NetworkSpec lenet{{{convolution, 6, 5}, {max_pool, 0, 2}, {relu},
                           {convolution, 16, 5}, {max_pool, 0, 2}, {relu},
                           {dense, 120}, {relu}, {dense, 84}, {relu}, {dense, 10}, {softmax}}};
  const NetworkSpec colour{{{convolution, 32, 3, 1, 1}, {relu},
                            {convolution, 64, 3, 2, 1}, {relu},
                            {convolution, 64, 3, 2, 1}, {relu},
                            {dense, 10}, {softmax}}};
  // clang-format on
  const auto wide = [](LayerSpec::Kind activation) {
    return NetworkSpec{{{dense, 1024}, {activation}, {dense, 1024}, {activation}, {dense, 10}, {softmax}}};
  };
  const NetworkSpec words{{{.kind = dropout, .rate = 0.5}, {dense, 64}, {relu}, {dense, 7}, {softmax}}};
  add("lenet", {lenet, {1, 28, 28}});
  add("lenet_warped", {.spec = lenet, .input = {1, 28, 28}, .warp = {15, 0.15, 0.2, 2.5}}, {64});
  add("colour", {colour, {3, 32, 32}});
  add("wide", {wide(relu), {784, 1, 1}});
  add("wide_sigmoid", {wide(sigmoid), {784, 1, 1}}, {64, 1000});
  add("sparse_1433", {words, {1433, 1, 1}, 18}, {1, 7, 1000});
  add("sparse_3703", {words, {3703, 1, 1}, 32}, {2708});
}

/// Uses the set of that name, or with none the fastest. Returns the names of all, the fastest first.
std::string choose_instruction_set(const std::string& name) {
  std::string names;
  std::int64_t chosen = name.empty() ? supported_instruction_sets() : 0;
  for (std::int64_t rest = supported_instruction_sets(); rest != 0; rest &= rest - 1) {
    restrict_instruction_sets(rest);
    names += instruction_set_name() + ' ';
    if (instruction_set_name() == name) chosen = instruction_set();
  }
  if (chosen == 0) throw InputError("no instruction set {}; there are {}", name, names);
  restrict_instruction_sets(chosen);
  return names;
}

}  // namespace

BENCHMARK(adam)->Arg(44426)->Unit(benchmark::kMicrosecond);
BENCHMARK(fixed_point_sum)->Arg(44426)->Unit(benchmark::kMicrosecond);

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  std::map<std::string, std::string> options{{"--answer", ""}, {"--instruction_set", ""}};
  for (const std::string word : std::span(argv, argc).subspan(1)) {
    const auto option = options.find(word.substr(0, word.find('=')));
    if (option == options.end() || option->first == word) throw InputError("unknown option {}", word);
    option->second = word.substr(option->first.size() + 1);
  }
  benchmark::AddCustomContext("instruction_sets", choose_instruction_set(options["--instruction_set"]));
  benchmark::AddCustomContext("instruction_set", instruction_set_name());
  add_networks(options["--answer"]);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
