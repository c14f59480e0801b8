#include <numbers>

#include "support.hpp"

namespace deephinge::neural::testing {
namespace {

/// A network that gives back what it is fed.
Model identity(Shape shape) { return {"dropout 0", shape}; }

Floats repeated(const Floats& row, std::size_t count) {
  Floats rows;
  for (std::size_t i = 0; i < count; ++i) rows.insert(rows.end(), row.begin(), row.end());
  return rows;
}

TEST(Inputs, BytesAreScaledAndRowsAreChosen) {
  on_each_instruction_set([] {
    const auto bytes = counting<std::uint8_t>(3 * 42, 130);
    const std::vector<std::uint32_t> rows{2, 0, 2};
    const Floats values = identity({2, 3, 7}).forward({ByteMatrix{bytes, 0.25}, rows});
    for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i], bytes[rows[i / 42] * 42 + i % 42] * 0.25F);
  });
}

/// A matrix of 60 columns in both forms. Its first row is empty.
struct BagsOfWords {
  explicit BagsOfWords(std::size_t rows) : dense(pattern(rows * 60, 3)) {
    for (std::size_t i = 0; i < dense.size(); ++i) {
      if (i < 60 || dense[i] < 0.4) dense[i] = 0;
      if (dense[i] != 0) {
        columns.push_back(i % 60);
        values.push_back(dense[i]);
      }
      if (i % 60 == 59) starts.push_back(values.size());
    }
  }

  SparseMatrix sparse() const { return {starts, columns, values}; }

  Floats dense;
  std::vector<std::uint64_t> starts{0};
  std::vector<std::uint32_t> columns;
  Floats values;
};

TEST(Inputs, SparseRowsActAsTheirDenseCopies) {
  on_each_instruction_set([] {
    const BagsOfWords bags(9);
    const std::vector<std::uint32_t> rows{8, 0, 3, 3, 5};
    const auto keys = counting<std::uint64_t>(rows.size());
    for (const char* text : {"dense 7", "dropout 0.5, dense 16, relu, dense 3", "dense 190", "convolution 2 2"}) {
      Model model(text, {3, 4, 5});
      const Floats outputs = model.forward({FloatMatrix{bags.dense}, rows}, {true, keys});
      const Floats gradient = model.backward(outputs);
      EXPECT_THAT(model.forward({bags.sparse(), rows}, {true, keys}), Pointwise(FloatNear(1e-5), outputs)) << text;
      EXPECT_THAT(model.backward(outputs), Pointwise(FloatNear(1e-5), gradient)) << text;
    }
  });
}

TEST(Inputs, ASparseColumnBeyondTheInputIsRefused) {
  const BagsOfWords bags(4);
  EXPECT_THROW(Model("dense 2", {30, 1, 1}).forward({bags.sparse(), counting<std::uint32_t>(4)}), InputError);
}

TEST(Noise, NoneIsAddedUnlessTraining) {
  Model model("dropout 0.5, dense 3, softmax", {1, 4, 4});
  const Floats features = pattern(16, 1);
  EXPECT_EQ(model.forward(features, {false, counting<std::uint64_t>(1), 1, {10, 0.1, 0.1, 1}}),
            model.forward(features));
}

TEST(Noise, DropoutIsIndependentAndTheSameOnEveryInstructionSet) {
  constexpr std::size_t width = 403;
  const auto keys = counting<std::uint64_t>(200);
  const auto draw = [&] { return Model("dropout 0.2", {width, 1, 1}).forward(Floats(200 * width, 1), {true, keys}); };
  const Floats values = draw();
  on_each_instruction_set([&] { EXPECT_EQ(draw(), values); });
  const auto count = static_cast<double>(values.size());
  EXPECT_EQ(std::ranges::count(values, 0.0F) + std::ranges::count(values, 1.25F), values.size());
  EXPECT_NEAR(std::ranges::count(values, 0.0F) / count, 0.2, 0.006);
  for (const std::size_t lag : {std::size_t{1}, std::size_t{2}, std::size_t{8}, std::size_t{16}, width}) {
    double both = 0;
    for (std::size_t i = 0; i < values.size(); ++i) both += values[i] == 0 && values[(i + lag) % values.size()] == 0;
    EXPECT_NEAR(both / count, 0.04, 0.004) << lag;
  }
}

TEST(Noise, GumbelNoisePicksEachClassWithItsTemperedProbability) {
  const auto keys = counting<std::uint64_t>(20000);
  const Floats shares{0.1, 0.3, 0.6};
  const Floats logits{2 * std::log(shares[0]), 2 * std::log(shares[1]), 2 * std::log(shares[2])};
  const Floats outputs = Model("softmax", {3, 1, 1}).forward(repeated(logits, keys.size()), {true, keys, 2});
  Floats wins(3);
  for (auto row = outputs.begin(); row != outputs.end(); row += 3) wins[std::max_element(row, row + 3) - row] += 5e-5;
  EXPECT_THAT(wins, Pointwise(FloatNear(0.012), shares));
}

TEST(Noise, LogisticNoiseMakesASigmoidOfZeroUniform) {
  const auto keys = counting<std::uint64_t>(20000);
  Floats outputs = Model("sigmoid", {1, 1, 1}).forward(Floats(keys.size()), {true, keys, 1});
  std::ranges::sort(outputs);
  for (std::size_t i = 0; i < outputs.size(); i += 1000) EXPECT_NEAR(outputs[i], i * 5e-5, 0.012);
}

constexpr Shape canvas{3, 21, 27};
constexpr std::size_t canvas_area = canvas.height * canvas.width;

/// Channels 0 and 1 hold each pixel's own coordinates from the centre, so a warp of them shows its map.
Floats ramps_and_picture() {
  Floats image = pattern(canvas.size(), 5);
  for (std::size_t i = 0; i < canvas_area; ++i) {
    const std::size_t line = i / canvas.width;
    image[i] = static_cast<float>(i % canvas.width) - 13;
    image[canvas_area + i] = static_cast<float>(line) - 10;
  }
  return image;
}

/// One coordinate of a warp's map, about the centre, read from the warped ramp.
struct Coordinate {
  Coordinate(const Floats& warped, std::size_t channel) {
    const float* centre = &warped[channel * canvas_area + canvas_area / 2];
    shift = *centre;
    per_x = (centre[2] - shift) / 2;
    per_y = (centre[2 * canvas.width] - shift) / 2;
  }

  double at(std::size_t x, std::size_t y) const { return shift + per_x * (x - 13.0) + per_y * (y - 10.0); }

  double shift, per_x, per_y;
};

Floats warped_canvas(const Warp& warp, std::uint64_t key) {
  return identity(canvas).forward(ramps_and_picture(), {true, {&key, 1}, 0, warp});
}

/// Bilinear interpolation as a sum of tents over the picture, which is zero outside.
double tent_sum(const Floats& image, double x, double y) {
  double sum = 0;
  for (std::size_t i = 0; i < canvas_area; ++i) {
    const double weight =
        std::max(0.0, 1 - std::abs(image[i] - x)) * std::max(0.0, 1 - std::abs(image[canvas_area + i] - y));
    sum += weight * image[2 * canvas_area + i];
  }
  return sum;
}

TEST(Warp, IsBilinearWithZerosOutside) {
  on_each_instruction_set([] {
    const Floats image = ramps_and_picture();
    for (std::uint64_t key = 0; key < 4; ++key) {
      const Floats warped = warped_canvas({40, 0.3, 0.3, 2}, key);
      const Coordinate u(warped, 0);
      const Coordinate v(warped, 1);
      for (std::size_t i = 0; i < canvas_area; ++i) {
        const std::size_t x = i % canvas.width;
        const std::size_t y = i / canvas.width;
        ASSERT_NEAR(warped[2 * canvas_area + i], tent_sum(image, u.at(x, y), v.at(x, y)), 2e-4) << x << " " << y;
      }
    }
  });
}

TEST(Warp, EachPartIsUniformOverItsRange) {
  const auto expect_range = [](const Warp& warp, double range, const auto& measure) {
    Floats draws;
    for (std::uint64_t key = 0; key < 400; ++key) {
      const Floats warped = warped_canvas(warp, key);
      draws.push_back(static_cast<float>(measure(Coordinate(warped, 0), Coordinate(warped, 1)) / range));
    }
    EXPECT_NEAR(std::ranges::min(draws), -0.98, 0.021);
    EXPECT_NEAR(std::ranges::max(draws), 0.98, 0.021);
    EXPECT_NEAR(dot(draws, draws) / 400, 1.0 / 3, 0.05);
  };
  expect_range({.degrees = 30}, std::numbers::pi / 6, [](auto u, auto v) { return std::atan2(v.per_x, u.per_x); });
  expect_range({.scale = 0.2}, 0.2, [](auto, auto v) { return 1 / v.per_y - 1; });
  expect_range({.shear = 0.3}, 0.3, [](auto u, auto) { return u.per_y; });
  expect_range({.shift = 2.5}, 2.5, [](auto u, auto) { return u.shift; });
  expect_range({.shift = 2.5}, 2.5, [](auto, auto v) { return v.shift; });
}

TEST(Warp, LeavesFlatRowsAloneAndRefusesAScaleThatCouldReachZero) {
  const Floats row = pattern(5, 1);
  EXPECT_EQ(identity({5, 1, 1}).forward(row, {true, counting<std::uint64_t>(1), 0, {.shift = 2}}), row);
  EXPECT_THROW(warped_canvas({.scale = 1}, 0), InputError);
  EXPECT_THROW(warped_canvas({.shift = NAN}, 0), InputError);
}

}  // namespace
}  // namespace deephinge::neural::testing
