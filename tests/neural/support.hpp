// What the tests of networks share: a short notation for layers, recorded values, and a run on each instruction set.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <sstream>

#include "deephinge/base/random.hpp"
#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/neural/network.hpp"
#include "support/files.hpp"

namespace deephinge::neural::testing {

using ::testing::FloatNear;
using ::testing::Pointwise;
using Floats = std::vector<float>;

/// "convolution 6 5 1 0, dropout 0.5, dense 10": a kind, then a rate or a size, kernel, stride and padding.
/// A layer's line is its position from 1.
inline NetworkSpec layers(const std::string& text) {
  using enum LayerSpec::Kind;
  const std::map<std::string, LayerSpec::Kind> kinds{{"convolution", convolution},
                                                     {"max_pool", max_pool},
                                                     {"average_pool", average_pool},
                                                     {"dense", dense},
                                                     {"relu", relu},
                                                     {"dropout", dropout},
                                                     {"softmax", softmax},
                                                     {"sigmoid", sigmoid}};
  NetworkSpec spec;
  std::istringstream all(text);
  for (std::string one, kind; std::getline(all, one, ',');) {
    std::istringstream words(one);
    words >> kind;
    LayerSpec layer{.kind = kinds.at(kind), .where = {"model.yaml", static_cast<int>(spec.layers.size()) + 1}};
    if (layer.kind == dropout) words >> layer.rate;
    words >> layer.size >> layer.kernel >> layer.stride >> layer.padding;
    spec.layers.push_back(layer);
  }
  return spec;
}

/// The same values as `pattern` in tools/record_torch_fixtures.py.
inline Floats pattern(std::size_t count, std::uint32_t seed, double scale = 1) {
  Floats values(count);
  for (float& value : values) {
    seed = seed * 1664525U + 1013904223U;
    value = static_cast<float>(scale * ((seed >> 8) * 0x1p-23 - 1));
  }
  return values;
}

inline double dot(const Floats& left, const Floats& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// The rest of the fixture's line that starts with this key.
inline std::string recorded_text(const std::string& key) {
  std::ifstream file(test::source_folder() / "tests/neural/fixtures/torch.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key + " ")) return line.substr(key.size() + 1);
  }
  throw std::runtime_error("nothing is recorded for " + key);
}

template <class T>
std::vector<T> recorded(const std::string& key) {
  std::istringstream words(recorded_text(key));
  return {std::istream_iterator<T>(words), {}};
}

/// Compares a tensor with PyTorch's, which is recorded as a projection and evenly spaced values.
inline void expect_recorded(const std::string& key, const Floats& values) {
  const Floats expected = recorded<float>(key);
  const auto count = static_cast<double>(values.size());
  Floats summary{static_cast<float>(dot(values, pattern(values.size(), 99)) / std::sqrt(count))};
  const std::size_t samples = expected.size() - 1;
  for (std::size_t i = 0; i < samples; ++i) summary.push_back(values[i * values.size() / samples]);
  const auto tolerance = static_cast<float>(2e-5 * std::sqrt(dot(expected, expected) / expected.size()) + 1e-7);
  EXPECT_THAT(summary, Pointwise(FloatNear(tolerance), expected)) << key;
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// A network with its parameters and a tape.
struct Model {
  Model(const std::string& text, Shape input) : network(layers(text), input), parameters(network.parameter_count()) {
    network.initialise(parameters, 7);
  }

  Floats forward(const Inputs& inputs, const Noise& noise = {}) {
    Floats outputs(inputs.rows.size() * network.outputs());
    network.forward(parameters, inputs, noise, tape, outputs);
    return outputs;
  }

  Floats forward(const Floats& features, const Noise& noise = {}) {
    return forward({FloatMatrix{features}, counting<std::uint32_t>(features.size() / network.input().size())}, noise);
  }

  Floats backward(const Floats& output_gradient) {
    Floats gradient(parameters.size(), NAN);
    network.backward(parameters, tape, output_gradient, gradient);
    return gradient;
  }

  Network network;
  Floats parameters;
  Tape tape;
};

/// Runs `body` on every instruction set that this processor has, each with its own number of lanes.
template <class Body>
void on_each_instruction_set(const Body& body) {
  for (std::int64_t left = supported_instruction_sets(); left != 0; left &= left - 1) {
    restrict_instruction_sets(left & -left);
    SCOPED_TRACE(instruction_set_name());
    body();
  }
  restrict_instruction_sets(supported_instruction_sets());
}

}  // namespace deephinge::neural::testing
