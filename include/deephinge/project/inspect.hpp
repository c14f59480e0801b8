// What can be done with a project without solving it or running its networks: checking it, and storing its data.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deephinge/project/commands.hpp"

namespace deephinge::project {

/// Collective. Opens a model whose networks will not be run, so those that Python supplies are not loaded.
Project open_without_networks(ModelRequest request, const Context& context);

struct PhaseCheck {
  Phase phase = Phase::infer;
  std::size_t targets = 0;   ///< Without deep atoms.
  std::size_t examples = 0;  ///< Independent ones.
  std::vector<rules::Rule> rules;
  std::vector<std::size_t> ground_rules;  ///< Of each rule: those that some values violate.
};

/// Collective. Reads and grounds each phase that would run, and throws InputError where a run would.
std::vector<PhaseCheck> check(const Project& project, const Context& context);
/// The same, and also reads the weights and the run that the model starts from.
std::vector<PhaseCheck> check(const ModelRequest& model, const Context& context);

std::string check_text(std::span<const PhaseCheck> phases);

struct ImportedSplit {
  data::Split split = data::Split::test;
  std::size_t examples = 0;
};

/// Writes the data of those phases as a dataset of independent examples, on this rank alone.
std::vector<ImportedSplit> import_dataset(const Project& project, const std::filesystem::path& path,
                                          const Context& context);

}  // namespace deephinge::project
