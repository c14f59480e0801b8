// Layers large enough to be cut into blocks, to skip zeros and to be shared among threads.

#include "deephinge/neural/fixed_point.hpp"
#include "support.hpp"
#include "support/threads.hpp"

namespace deephinge::neural::testing {
namespace {

/// The whole numbers from −2 to 2, whose products and sums are exact. About `density` of them are left standing.
Floats small_integers(std::size_t count, double density, Random& random) {
  Floats values(count);
  for (float& value : values) value = random.uniform() < density ? static_cast<float>(random.below(5)) - 2 : 0;
  return values;
}

struct PlainMatrix {
  const float* values;
  std::size_t row_step;
  std::size_t column_step;
};

Floats plain_product(PlainMatrix left, PlainMatrix right, std::size_t rows, std::size_t depth, std::size_t columns) {
  Floats result(rows * columns);
  float* sum = result.data();
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j, ++sum) {
      for (std::size_t k = 0; k < depth; ++k) {
        *sum += left.values[i * left.row_step + k * left.column_step] *
                right.values[k * right.row_step + j * right.column_step];
      }
    }
  }
  return result;
}

TEST(WideLayers, DenseLayersAreThePlainProductsWhateverTheShareOfZeros) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const std::size_t rows = 1 + random.below(seed % 2 == 0 ? 70 : 6);
    const auto size = [&] { return 20 + random.below(280); };
    const std::size_t inputs = size();
    const std::size_t hidden = size();
    const std::size_t units = size();
    const double density = std::array{0.05, 0.5, 1.0}[seed % 3];
    const Floats features = small_integers(rows * inputs, density, random);
    const Floats first = small_integers(hidden * inputs, 0.1, random);
    const Floats second = small_integers(units * hidden, 1, random);
    const Floats slopes = small_integers(rows * units, density, random);
    const Floats middle = plain_product({features.data(), inputs, 1}, {first.data(), 1, inputs}, rows, inputs, hidden);
    const Floats outputs = plain_product({middle.data(), hidden, 1}, {second.data(), 1, hidden}, rows, hidden, units);
    const Floats flow = plain_product({slopes.data(), units, 1}, {second.data(), hidden, 1}, rows, units, hidden);
    const Floats of_first = plain_product({flow.data(), 1, hidden}, {features.data(), inputs, 1}, hidden, rows, inputs);
    const Floats of_second = plain_product({slopes.data(), 1, units}, {middle.data(), hidden, 1}, units, rows, hidden);

    on_each_instruction_set([&] {
      Model model(fmt::format("dense {}, dense {}", hidden, units), {inputs, 1, 1});
      const auto& tensors = model.network.tensors();
      std::ranges::fill(model.parameters, 0);
      import_tensor(tensors[0], first, model.parameters);
      import_tensor(tensors[2], second, model.parameters);
      EXPECT_EQ(model.forward(features), outputs) << seed;
      const Floats gradient = model.backward(slopes);
      EXPECT_EQ(export_tensor(tensors[0], gradient), of_first) << seed;
      EXPECT_EQ(export_tensor(tensors[2], gradient), of_second) << seed;
    });
  }
}

TEST(WideLayers, ResultsHaveTheSameBitsOnAnyNumberOfThreads) {
  Model model("convolution 32 3 1 1, relu, convolution 200 3 1 1, relu, dense 500, relu, dense 700", {3, 2, 3});
  const Floats features = pattern(40 * model.network.input().size(), 1);
  const auto results_on = [&](int threads) {
    return test::on_threads(threads, [&] {
      const Floats outputs = model.forward(features);
      const Floats gradient = model.backward(outputs);
      std::vector<std::int64_t> sum(gradient.size());
      EXPECT_TRUE(accumulate(gradient, sum));
      return std::tuple(outputs, gradient, sum);
    });
  };
  const auto alone = results_on(1);
  EXPECT_TRUE(results_on(2) == alone);
  EXPECT_TRUE(results_on(5) == alone);
}

}  // namespace
}  // namespace deephinge::neural::testing
