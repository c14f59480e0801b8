// Learning a project's rule weights by trial.
#pragma once

#include "deephinge/project/fit.hpp"

namespace deephinge::project {

/// Throws InputError unless the model has weights to choose and an evaluation to choose them by.
void require_searchable(const Project& project, const Context& context);

/// Collective. Grounds the training split once, and keeps the weights whose MAP state on it has the best primary
/// evaluation. Networks stay as they start.
Fit fit_by_search(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds);

}  // namespace deephinge::project
