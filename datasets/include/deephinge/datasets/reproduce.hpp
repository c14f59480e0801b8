// The published experiment on noisy MNIST addition, from the images to the table.
#pragma once

#include "deephinge/project/commands.hpp"

namespace deephinge::datasets {

struct ReproduceOptions {
  std::filesystem::path mnist;
  std::filesystem::path output;
  std::size_t splits = 10;
  std::vector<std::string> variants;  ///< Empty for all.
  project::Options settings;          ///< For every run, in place of the model file's and the variant's.
  bool overwrite = false;
};

std::vector<std::string> reproduce_variants();

/// Collective: all ranks share each run. Writes the output folder, and on the root returns the results as text.
std::string reproduce(const ReproduceOptions& options, const project::Context& context);

}  // namespace deephinge::datasets
