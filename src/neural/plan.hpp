// A checked network as the stages that compute it, with their shapes, tables and places in memory.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "deephinge/neural/network.hpp"
#include "window.hpp"

namespace deephinge::neural {

/// One layer, or a convolution together with the max-pool after it.
struct Stage {
  LayerSpec::Kind kind;
  std::size_t number = 0;  ///< The position among the stages.
  Shape input;
  Shape output;
  std::size_t source = 0;  ///< The recorded activation that it reads; 0 is the network's input.
  std::size_t target = 0;  ///< The one that it writes, which may be the same.

  /// The parameters are a matrix with a column for each output channel: fan_in rows of weights, then the biases.
  std::size_t first_parameter = 0;
  std::size_t fan_in = 0;

  float rate = 0;
  Window window;
  std::optional<Window> pool;  ///< Only after a convolution, and without padding.

  /// A convolution takes this many padded images at a time, as the rows of a matrix. In them, value k of the patch
  /// under output pixel i is at patches[i] + patch_values[k].
  std::size_t group = 0;
  std::vector<std::size_t> patches;
  std::vector<std::size_t> patch_values;
};

struct Plan {
  Shape input;
  std::vector<Stage> stages;
  std::vector<Tensor> tensors;
  std::size_t parameter_count = 0;
  std::size_t multiplications = 0;  ///< In one row's forward pass.
  std::size_t values = 0;           ///< In one row of the input and of all layers.
  bool takes_sparse = false;        ///< Whether nothing but dropout comes before the first dense layer.
};

Plan make_plan(const NetworkSpec& spec, Shape input);

}  // namespace deephinge::neural
