// Between a network's parameters and tensors by name.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "deephinge/project/safetensors.hpp"
#include "stored_parts.hpp"

namespace deephinge::project {
namespace {

constexpr std::string_view kWeightEnding = ".weight";

/// How the tensors differ from those that the network needs; empty if they do not.
std::string first_difference(const StateDict& given, std::span<const neural::Tensor> needed) {
  for (const auto& tensor : needed) {
    const auto found = given.find(tensor.name);
    const auto need = fmt::format("needs {} of shape [{}]", tensor.name, fmt::join(tensor.shape, ", "));
    if (found == given.end()) return need + ", which is missing";
    if (found->second.shape != tensor.shape) {
      return fmt::format("{}, but it is [{}]", need, fmt::join(found->second.shape, ", "));
    }
  }
  for (const auto& [name, tensor] : given) {
    if (std::ranges::count(needed, name, &neural::Tensor::name) == 0) return "has no layer for " + name;
  }
  return "";
}

/// The given layer for each of the network's, if the shapes of their weights pair them in only one way.
std::optional<std::vector<std::string>> matching_layers(const StateDict& given,
                                                        std::span<const neural::Tensor> needed) {
  std::vector<std::string> layers;
  for (const auto& tensor : needed) {
    if (!tensor.name.ends_with(kWeightEnding)) continue;
    const auto alike = [&](const auto& entry) {
      return entry.first.ends_with(kWeightEnding) && entry.second.shape == tensor.shape;
    };
    if (std::ranges::count_if(given, alike) != 1) return {};
    const std::string& name = std::ranges::find_if(given, alike)->first;
    layers.push_back(name.substr(0, name.size() - kWeightEnding.size()));
  }
  if (given.size() != needed.size() || std::set(layers.begin(), layers.end()).size() != layers.size()) return {};
  return layers;
}

std::string naming_advice(const StateDict& given, std::span<const neural::Tensor> needed) {
  if (const auto layers = matching_layers(given, needed); layers && !layers->empty()) {
    return fmt::format("the shapes fit if its convolutions and dense layers have, in order, name: {}",
                       fmt::join(*layers, ", name: "));
  }
  constexpr std::size_t kMostListed = 24;
  std::vector<std::string> listed;
  for (const auto& [name, tensor] : given) {
    if (listed.size() < kMostListed) listed.push_back(fmt::format("{} [{}]", name, fmt::join(tensor.shape, ", ")));
  }
  return fmt::format("declare layers, each with the name of its module, to fit these {} tensors: {}{}", given.size(),
                     fmt::join(listed, ", "), given.size() > kMostListed ? ", ..." : "");
}

}  // namespace

StateDict state_dict(const learn::NamedNetwork& network, std::span<const float> parameters) {
  StateDict tensors;
  for (const auto& tensor : network.network->tensors()) {
    tensors[tensor.name] = {tensor.shape, neural::export_tensor(tensor, network.part(parameters))};
  }
  return tensors;
}

void load_state_dict(const StateDict& tensors, const Location& origin, const learn::NamedNetwork& network,
                     std::span<float> parameters) {
  const auto& needed = network.network->tensors();
  if (const auto difference = first_difference(tensors, needed); !difference.empty()) {
    throw InputError(origin, "the network '{}' {}; {}", network.name, difference, naming_advice(tensors, needed));
  }
  for (const auto& tensor : needed) {
    const auto& values = tensors.at(tensor.name).values;
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      throw InputError(origin, "{} of the network '{}' holds a number that is not finite", tensor.name, network.name);
    }
    neural::import_tensor(tensor, values, network.part(parameters));
  }
}

StateDict stored_state_dict(const std::filesystem::path& model, std::string network) {
  const auto file = open_stored(model);
  const auto networks = file.list("/networks");
  if (networks.empty()) throw InputError("{}: this model has no network", model.string());
  if (network.empty() && networks.size() == 1) network = networks[0];
  if (std::ranges::count(networks, network) == 0) {
    throw InputError("{}: choose one of its networks with --network: {}", model.string(), fmt::join(networks, ", "));
  }
  StateDict tensors;
  for (const auto& name : file.list("/networks/" + network)) {
    const auto path = fmt::format("/networks/{}/{}", network, name);
    tensors[name] = {file.extent(path), file.read<float>(path)};
  }
  return tensors;
}

}  // namespace deephinge::project
