// A network as a model file declares it: a sequence of layers, each with the meaning that it has in PyTorch.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "deephinge/base/error.hpp"

namespace deephinge::neural {

/// The shape of one row of features, stored channel by channel and then line by line. A flat row is {count, 1, 1}.
struct Shape {
  std::size_t channels = 1;
  std::size_t height = 1;
  std::size_t width = 1;

  std::size_t size() const { return channels * height * width; }
  bool operator==(const Shape&) const = default;
};

struct LayerSpec {
  /// Dense and softmax layers flatten their input, in PyTorch's order.
  enum class Kind { convolution, max_pool, average_pool, dense, relu, dropout, softmax, sigmoid };

  Kind kind = Kind::relu;
  std::size_t size = 0;     ///< A convolution's output channels, or a dense layer's units.
  std::size_t kernel = 0;   ///< The side of a convolution's or a pool's square window.
  std::size_t stride = 0;   ///< 0 means 1 for a convolution and the kernel for a pool.
  std::size_t padding = 0;  ///< On each of the four sides.
  double rate = 0;          ///< The share of values that dropout zeroes.
  std::string name;         ///< The PyTorch module's name; if empty, the layer's position from 0.
  Location where;
};

struct NetworkSpec {
  std::vector<LayerSpec> layers;
};

}  // namespace deephinge::neural
