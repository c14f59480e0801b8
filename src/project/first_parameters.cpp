// The parameters that a model has before any training.
#include "deephinge/learn/rule_weights.hpp"

#include <algorithm>
#include "deephinge/project/fit.hpp"
#include "deephinge/project/safetensors.hpp"
#include "deephinge/project/stored_model.hpp"

namespace deephinge::project {

learn::Parameters initial_parameters(const Project& project) {
  const auto& settings = project.settings(Phase::learn);
  learn::Parameters parameters{learn::written_weights(project.rules(Phase::learn)),
                               project.networks().initial_parameters(settings.training.seed)};
  for (const auto& named : project.networks().all()) {
    const auto declared = project.config().networks.find(named.name);
    if (declared == project.config().networks.end() || named.network->tensors().empty()) continue;
    if (const auto& file = declared->second.weights) {
      require_file(*file);
      load_state_dict(read_safetensors(file->path), {file->path.string()}, named, parameters.network);
    }
  }
  if (!settings.start_from.empty()) adopt_parameters(settings.earlier_run(), project, parameters);
  return parameters;
}

learn::Parameters untrained_parameters(const Project& project) {
  const auto earlier = project.settings(Phase::learn).earlier_run();
  const auto adopted = earlier.empty() ? std::vector<std::string>() : stored_networks(earlier);
  for (const auto& named : project.networks().all()) {
    const auto declared = project.config().networks.find(named.name);
    if (declared == project.config().networks.end() || std::ranges::count(adopted, named.name) > 0) continue;
    const auto& network = declared->second;
    if (network.weights || network.spec.layers.empty() || named.network->tensors().empty()) continue;
    throw InputError(
        network.where, "the network '{}' is not trained{}; run train first and give its folder, or name its weights",
        named.name, earlier.empty() ? "" : fmt::format(", and {} has none of that name", earlier.string()));
  }
  return initial_parameters(project);
}

}  // namespace deephinge::project
