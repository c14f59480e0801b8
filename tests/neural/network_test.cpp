#include <thread>

#include "deephinge/neural/fixed_point.hpp"
#include "support.hpp"

namespace deephinge::neural::testing {
namespace {

void expect_torch_network(const std::string& name) {
  const auto sizes = recorded<std::size_t>(name + ".input");
  const Shape shape{sizes[0], sizes[1], sizes[2]};
  Model model(recorded_text(name + ".layers"), shape);
  std::uint32_t seed = 10;
  for (const Tensor& tensor : model.network.tensors()) {
    EXPECT_EQ(tensor.shape, recorded<std::size_t>(name + "." + tensor.name + ".shape"));
    const double scale = tensor.shape.size() > 1 ? 2 / std::sqrt(tensor.size / tensor.shape[0]) : 0.125;
    import_tensor(tensor, pattern(tensor.size, seed++, scale), model.parameters);
  }
  const Floats outputs = model.forward(pattern(sizes[3] * shape.size(), 1));
  expect_recorded(name + ".outputs", outputs);
  const Floats gradient = model.backward(pattern(outputs.size(), 2));
  for (const Tensor& tensor : model.network.tensors()) {
    expect_recorded(name + "." + tensor.name, export_tensor(tensor, gradient));
  }
}

TEST(Network, OutputsAndGradientsArePyTorchs) {
  on_each_instruction_set([] { std::ranges::for_each(recorded<std::string>("networks"), expect_torch_network); });
}

/// Any layers in any order, on an image of at least 9x9.
std::string random_layers(Random& random) {
  std::string text;
  for (int i = 0; i < 4; ++i) {
    const std::size_t kernel = 1 + random.below(3);
    const std::size_t stride = i < 2 ? 1 + random.below(2) : 1;
    const std::string pool = fmt::format("0 {} {} {}", kernel, stride, kernel == 3 ? 1 : 0);
    const std::string convolution = fmt::format("convolution {} {} {} 1", 1 + random.below(20), kernel, stride);
    const std::array<std::string, 9> choices{
        convolution, convolution, convolution,   "max_pool " + pool, "average_pool " + pool,
        "relu",      "sigmoid",   "dropout 0.3", "softmax"};
    text += choices[random.below(choices.size())] + ",";
  }
  return text + fmt::format("dense {}, sigmoid, dropout 0.2, dense 3, softmax", 1 + random.below(40));
}

Model random_model(std::uint64_t seed) {
  Random random(seed);
  const std::string text = random_layers(random);
  return {text, {1 + random.below(4), 12 + random.below(4), 12 + random.below(4)}};
}

Noise every_noise(std::span<const std::uint64_t> keys) { return {true, keys, 0.5, {10, 0.1, 0.1, 1}}; }

TEST(Network, GradientsOfRandomNetworksMatchFiniteDifferences) {
  on_each_instruction_set([] {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
      Model model = random_model(seed);
      const auto keys = counting<std::uint64_t>(1 + seed % 5);
      const Floats features = pattern(keys.size() * model.network.input().size(), seed);
      const Floats slopes = pattern(keys.size() * 3, seed + 1);
      const auto loss = [&] { return dot(model.forward(features, every_noise(keys)), slopes); };
      loss();
      const Floats gradient = model.backward(slopes);
      const Floats centre = model.parameters;
      for (const Tensor& tensor : model.network.tensors()) {
        // Along the tensor's own gradient, the slope is that gradient's length.
        const Floats part = export_tensor(tensor, gradient);
        const double length = std::sqrt(dot(part, part)) + 1e-30;
        const auto loss_at = [&](double step) {
          for (std::size_t i = tensor.offset; i < tensor.offset + tensor.size; ++i) {
            model.parameters[i] = static_cast<float>(centre[i] + step * gradient[i] / length);
          }
          return loss();
        };
        // A long step may cross the corner of a ReLU or a max-pool, and a short one drowns in rounding.
        const auto error = [&](double step) {
          return std::abs((loss_at(step) - loss_at(-step)) / (2 * step) - length);
        };
        EXPECT_LT(std::min({error(1e-2), error(1e-3), error(1e-4)}), 0.02 * length + 2e-5)
            << seed << " " << tensor.name;
        model.parameters = centre;
      }
    }
  });
}

TEST(Network, ARowsOutputsDoNotDependOnItsCompanyAndGradientsAdd) {
  on_each_instruction_set([] {
    for (std::uint32_t seed = 100; seed < 115; ++seed) {
      Model model = random_model(seed);
      const auto keys = counting<std::uint64_t>(21);
      const Floats features = pattern(keys.size() * model.network.input().size(), seed);
      const Floats together = model.forward(features, every_noise(keys));
      Floats remainder = model.backward(together);
      for (std::uint32_t row = 0; row < keys.size(); ++row) {
        const Floats alone = model.forward({FloatMatrix{features}, {&row, 1}}, every_noise({&keys[row], 1}));
        EXPECT_EQ(alone, Floats(together.begin() + 3 * row, together.begin() + 3 * row + 3)) << seed;
        std::ranges::transform(remainder, model.backward(alone), remainder.begin(), std::minus());
      }
      EXPECT_LT(std::sqrt(dot(remainder, remainder)), 1e-5) << seed;
    }
  });
}

TEST(Network, PooledConvolutionsOfManyRowsAreThoseOfEachAloneEvenInTies) {
  on_each_instruction_set([] {
    for (std::uint32_t seed = 0; seed < 40; seed += 2) {
      Random random(seed);
      const auto layer = [&] {
        const std::size_t channels = 1 + random.below(22);
        const std::size_t kernel = 1 + random.below(4);
        const std::size_t padding = random.below(3);
        const std::size_t stride = 1 + random.below(2);
        return fmt::format("convolution {} {} 1 {}, max_pool 0 2 {} 0", channels, kernel, padding, stride);
      };
      const std::string first = layer();
      Model model(first + ", relu, " + layer(), {1 + random.below(3), 15 + random.below(20), 13 + random.below(20)});
      // With −1, 0 and 1, all sums are exact and many tie.
      const auto rounded = [](Floats values) {
        for (float& value : values) value = std::round(value);
        return values;
      };
      model.parameters = rounded(pattern(model.parameters.size(), seed, 0.6));
      const std::size_t rows = 1 + seed;
      const std::size_t width = model.network.outputs();
      const Floats features = rounded(pattern(rows * model.network.input().size(), seed + 1));
      const Floats slopes = rounded(pattern(rows * width, seed + 2));
      const auto row_of = [&](const Floats& all, std::size_t row) {
        return Floats(all.data() + row * width, all.data() + (row + 1) * width);
      };
      const Floats together = model.forward(features);
      Floats remainder = model.backward(slopes);
      for (std::uint32_t row = 0; row < rows; ++row) {
        ASSERT_EQ(model.forward({FloatMatrix{features}, {&row, 1}}), row_of(together, row)) << seed;
        std::ranges::transform(remainder, model.backward(row_of(slopes, row)), remainder.begin(), std::minus());
      }
      EXPECT_THAT(remainder, ::testing::Each(0)) << seed;
    }
  });
}

/// Compares one call in parts with a call for each part.
void expect_parts_add_as_calls(Model model, Inputs inputs, const std::vector<std::size_t>& ends) {
  const auto rows = counting<std::uint32_t>(ends.back());
  const auto keys = counting<std::uint64_t>(ends.back());
  std::vector<std::int64_t> apart(model.parameters.size(), 5);
  std::vector<std::int64_t> joined = apart;
  std::size_t first = 0;
  for (const std::size_t end : ends) {
    inputs.rows = std::span(rows).subspan(first, end - first);
    const Floats outputs = model.forward(inputs, {true, std::span(keys).subspan(first, end - first)});
    ASSERT_TRUE(accumulate(model.backward(outputs), apart));
    first = end;
  }
  inputs.rows = rows;
  Floats outputs = model.forward(inputs, {true, keys});
  EXPECT_TRUE(model.network.add_gradients(model.parameters, model.tape, outputs, ends, joined));
  EXPECT_EQ(joined, apart);
  outputs.front() = NAN;
  EXPECT_FALSE(model.network.add_gradients(model.parameters, model.tape, outputs, ends, joined));
}

TEST(Network, PartsOfOneCallAddTheSameBitsAsSeparateCalls) {
  const std::vector<std::size_t> ends{16, 17, 17, 19, 22, 43};
  const auto starts = counting<std::uint64_t>(ends.back() + 1);
  const auto columns = counting<std::uint32_t>(ends.back());
  on_each_instruction_set([&] {
    for (std::uint32_t seed = 300; seed < 320; ++seed) {
      SCOPED_TRACE(seed);
      const Floats features = pattern(ends.back() * random_model(seed).network.input().size(), seed);
      expect_parts_add_as_calls(random_model(seed), {FloatMatrix{features}}, ends);
    }
    const Floats values = pattern(ends.back(), 1);
    expect_parts_add_as_calls({"dropout 0.2, dense 150, relu, dense 200, relu, dense 3", {50, 1, 1}},
                              {SparseMatrix{starts, columns, values}}, ends);
  });
}

TEST(Network, ResultsDoNotDependOnTheThreadOrOnWhatItComputedBefore) {
  on_each_instruction_set([] {
    for (std::uint32_t seed = 200; seed < 230; ++seed) {
      Model model = random_model(seed);
      const Floats features = pattern(5 * model.network.input().size(), seed);
      Floats outputs;
      Floats gradient;
      std::thread([&] { outputs = model.forward(features); }).join();
      std::thread([&] { gradient = model.backward(outputs); }).join();
      model.backward(model.forward(Floats(2 * features.size(), NAN)));
      EXPECT_EQ(model.forward(features), outputs) << seed;
      EXPECT_EQ(model.backward(outputs), gradient) << seed;
    }
  });
}

TEST(Network, OneNaNFeatureReachesTheOutputs) {
  on_each_instruction_set([] {
    Model model("convolution 2 1 1 0, relu, max_pool 0 2, dense 4, sigmoid, dense 3, softmax", {1, 4, 4});
    Floats features = pattern(16, 1);
    features[5] = NAN;
    EXPECT_THAT(model.forward(features), ::testing::Each(::testing::IsNan()));
  });
}

TEST(Network, HugeLogitsGiveExactZerosAndOnes) {
  on_each_instruction_set([] {
    EXPECT_EQ(Model("softmax", {3, 1, 1}).forward({-1e30, 1e30, 0}), (Floats{0, 1, 0}));
    EXPECT_EQ(Model("sigmoid", {3, 1, 1}).forward({-1e30, 1e30, 0}), (Floats{0, 1, 0.5}));
  });
}

TEST(Network, NoRowsGiveAZeroGradient) {
  Model model("convolution 2 3, dense 2", {1, 4, 4});
  EXPECT_THAT(model.backward(model.forward(Floats{})), ::testing::Each(0));
}

TEST(Network, InitialValuesAreUniformWithinPyTorchsBound) {
  const Model model("convolution 50 5, dense 10", {4, 6, 6});
  for (const auto& [number, fan_in] : {std::pair{0, 100.0}, {2, 200.0}}) {
    const Floats weights = export_tensor(model.network.tensors()[number], model.parameters);
    EXPECT_NEAR(std::ranges::max(weights) * std::sqrt(fan_in), 0.995, 0.005);
    EXPECT_NEAR(dot(weights, weights) / weights.size() * fan_in, 1.0 / 3, 0.02);
  }
}

TEST(Network, TensorsTakeTheirLayersNames) {
  NetworkSpec spec = layers("relu, dense 2, dense 3");
  spec.layers[2].name = "head";
  const Network network(spec, {4, 1, 1});
  EXPECT_EQ(network.tensors()[0].name, "1.weight");
  EXPECT_EQ(network.tensors()[3].name, "head.bias");
  spec.layers[1].name = "head";
  EXPECT_THROW(Network(spec, {4, 1, 1}), InputError);
}

TEST(Network, TheLessARowUsesEachParameterTheMoreRowsArePreferred) {
  EXPECT_EQ(Network(layers(recorded_text("lenet.layers")), {1, 28, 28}).preferred_rows(), 16);
  EXPECT_EQ(Network(layers("dense 100"), {784, 1, 1}).preferred_rows(), 128);
  EXPECT_EQ(Network(layers("dense 100"), {784, 1, 1}).preferred_rows(0.01), 1024);
}

TEST(Network, CallsAreJoinedOnlyWhileReadingTheWeightsCountsAndTheTapeIsSmall) {
  EXPECT_EQ(Network(layers("dense 100"), {784, 1, 1}).preferred_parts(), 8);
  EXPECT_EQ(Network(layers("convolution 8 3"), {3, 32, 32}).preferred_parts(), 1);
  EXPECT_EQ(Network(layers("average_pool 0 100, dense 100"), {1, 1000, 1000}).preferred_parts(), 1);
}

TEST(Network, ALayerThatDoesNotFitIsRefusedAtItsLine) {
  const std::map<std::string, std::string> faults{
      {"convolution 4 9", "a kernel of 9 does not fit this layer's input of 1x8x8"},
      {"convolution 4 0", "needs a kernel"},
      {"convolution 0 3", "has no values"},
      {"convolution 4 3 1 100000", "over the limit"},
      {"convolution 4 3 1 9223372036854775808", "must each be at most"},
      {"max_pool 0 2 2 2", "at most half"},
      {"dense 0", "has no values"},
      {"dense 18446744073709551615", "over the limit"},
      {"dense 10000000", "parameters"},
      {"dropout 1", "below 1"},
      {"dropout -0.1", "at least 0"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(
        [&] {
          Network(layers("relu, " + fault.first), {1, 8, 8});
        },
        ::testing::ThrowsMessage<InputError>(
            ::testing::AllOf(::testing::StartsWith("model.yaml:2: "), ::testing::HasSubstr(fault.second))));
  }
  EXPECT_THROW(Network({}, {1, 8, 8}), InputError);
  EXPECT_THROW(Network({std::vector<LayerSpec>(1001)}, {1, 8, 8}), InputError);
  EXPECT_THROW(Network({std::vector<LayerSpec>(5)}, {1, 4096, 4096}), InputError);
}

TEST(Network, MismatchedArgumentsAreRefused) {
  Model model("dense 2", {3, 1, 1});
  const Floats features(3);
  EXPECT_THROW(model.backward({1, 1}), std::invalid_argument);
  EXPECT_THROW(model.forward({FloatMatrix{features}, counting<std::uint32_t>(2)}), std::invalid_argument);
  EXPECT_THROW(model.forward(features, {.training = true}), std::invalid_argument);
  model.forward(features);
  EXPECT_THROW(model.backward({1}), std::invalid_argument);
  std::vector<std::int64_t> sum(model.parameters.size());
  for (const auto& ends : std::vector<std::vector<std::size_t>>{{}, {0}, {2}, {2, 1}}) {
    EXPECT_THROW(std::ignore = model.network.add_gradients(model.parameters, model.tape, Floats(2), ends, sum),
                 std::invalid_argument);
  }
}

}  // namespace
}  // namespace deephinge::neural::testing
