// The results for a terminal, a browser and a program.
#pragma once

#include "experiment.hpp"

namespace deephinge::datasets::reproduction {

std::string results_text(const Results& results, const ReproduceOptions& options);
std::string results_page(const Results& results, const ReproduceOptions& options);
std::string results_json(const Results& results, const ReproduceOptions& options);

}  // namespace deephinge::datasets::reproduction
