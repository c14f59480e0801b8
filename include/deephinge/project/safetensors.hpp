// Networks' parameters in safetensors files, under PyTorch's names and in its layouts.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "deephinge/learn/networks.hpp"

namespace deephinge::project {

inline constexpr std::size_t kMaxSafetensorsHeader = 16 << 20;  ///< In bytes.

struct TensorValues {
  std::vector<std::size_t> shape;
  std::vector<float> values;  ///< The last axis moves fastest.
};
/// As PyTorch's state_dict.
using StateDict = std::map<std::string, TensorValues>;

/// Tensors of any real, integer or boolean type of 1 to 8 bytes, but for 8-bit reals, as floats.
StateDict read_safetensors(const std::filesystem::path& path);
/// As F32.
void write_safetensors(const std::filesystem::path& path, const StateDict& tensors);

/// `parameters` are those of all the project's networks.
StateDict state_dict(const learn::NamedNetwork& network, std::span<const float> parameters);

/// Overwrites the network's part of `parameters`. Throws InputError, at `origin`, unless the tensors are finite and
/// have exactly the network's names and shapes; where only the names differ, it says how to name the layers.
void load_state_dict(const StateDict& tensors, const Location& origin, const learn::NamedNetwork& network,
                     std::span<float> parameters);

/// A network of a trained model or its folder, which needs none of the model's data. The name may be empty if there is
/// only one.
StateDict stored_state_dict(const std::filesystem::path& model, std::string network);

}  // namespace deephinge::project
