// Trained models and checkpoints in HDF5. docs/formats.md gives the layout.
#pragma once

#include <filesystem>

#include "deephinge/learn/train.hpp"
#include "deephinge/project/project.hpp"

namespace deephinge::project {

inline constexpr std::string_view kModelFormat = "deephinge-model";
inline constexpr std::int64_t kModelVersion = 1;
inline constexpr const char* kModelFile = "model.h5";
inline constexpr const char* kCheckpointFile = "checkpoint.h5";

/// What makes a project again.
struct Recipe {
  ModelText text;
  Options overrides;
  std::filesystem::path dataset;
};

/// `overrides`, if given, are stored in place of the project's.
void save_model(const std::filesystem::path& path, const Project& project, const learn::Parameters& parameters,
                const std::optional<Options>& overrides = {});

// A path to read is a trained model's file, or the folder of its run.

Recipe load_recipe(const std::filesystem::path& path);

/// The shape of each deep predicate's features, which sizes its network without the data.
std::map<PredicateId, std::vector<std::size_t>> load_feature_shapes(const std::filesystem::path& path,
                                                                    const rules::Schema& schema);

/// The stored parameters, which must fit the project's rules and networks.
learn::Parameters load_parameters(const std::filesystem::path& path, const Project& project);

/// The names of the networks that have parameters.
std::vector<std::string> stored_networks(const std::filesystem::path& path);

/// Overwrites the weight of each rule whose text the file has, and says whether there was one.
bool adopt_weights(const std::filesystem::path& path, std::span<const rules::Rule> rules, std::span<double> weights);
/// Overwrites those weights, and each network whose name the file has, which must then have the same shapes. Throws
/// InputError if it has neither.
void adopt_parameters(const std::filesystem::path& path, const Project& project, learn::Parameters& parameters);

struct Checkpoint {
  std::int64_t instruction_set = 0;
  learn::TrainingState state;
};

/// A checkpoint is a model file too. `identity` is "name = value" for all that a resumed run must have in common with
/// it.
void save_checkpoint(const std::filesystem::path& path, const Project& project, std::span<const std::string> identity,
                     const learn::TrainingState& state);
/// Throws InputError, naming the difference, unless the checkpoint has this identity.
Checkpoint load_checkpoint(const std::filesystem::path& path, const Project& project,
                           std::span<const std::string> identity);

}  // namespace deephinge::project
