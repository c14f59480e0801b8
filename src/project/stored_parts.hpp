// What trained models and checkpoints have in common. `group` is a path inside the file, or empty for its root.
#pragma once

#include "deephinge/data/hdf5.hpp"
#include "deephinge/project/stored_model.hpp"

namespace deephinge::project {

/// A model's file, or the one in a run's folder.
data::Hdf5File open_stored(const std::filesystem::path& path);
/// Writes a whole model, and leaves it to be committed.
data::Hdf5File start_model(const std::filesystem::path& path, const Project& project,
                           const learn::Parameters& parameters, const Options& overrides);

/// A flat vector of the networks' numbers, stored as PyTorch's tensors so that it outlives changes of layout.
void write_networks(data::Hdf5File& file, const std::string& group, const Project& project,
                    std::span<const float> values);
std::vector<float> read_networks(const data::Hdf5File& file, const std::string& group, const Project& project);

void write_parameters(data::Hdf5File& file, const std::string& group, const Project& project,
                      const learn::Parameters& parameters);
learn::Parameters read_parameters(const data::Hdf5File& file, const std::string& group, const Project& project);

}  // namespace deephinge::project
