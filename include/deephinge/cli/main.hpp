// The command line: arguments in, an exit code out.
#pragma once

#include <string>
#include <vector>

#include "deephinge/project/project.hpp"

namespace deephinge::cli {

enum ExitCode { kDone = 0, kInternalFault = 1, kBadInput = 2, kNotSolved = 3, kSignalBase = 128 };

/// Collective, with the same code on every rank. `arguments` are those after the program's name. `foreign` supplies the
/// networks that a model file does not declare.
int main(std::vector<std::string> arguments, mpi::Group& group, const project::Project::NetworkFactory& foreign = {});

}  // namespace deephinge::cli
