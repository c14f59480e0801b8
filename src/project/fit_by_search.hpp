// Learning a project's rule weights by trial.
#pragma once

#include "deephinge/project/fit.hpp"

namespace deephinge::project {

/// Collective. Grounds the training split once, and keeps the weights whose MAP state on it has the best primary
/// evaluation. Networks stay as they start.
Fit fit_by_search(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds);

}  // namespace deephinge::project
