// What a training run shows of itself: the sections of report.html, and the lines of history.csv.
#pragma once

#include "deephinge/project/chart.hpp"
#include "deephinge/project/commands.hpp"

namespace deephinge::project {

// Each summary must have a fit.

/// Results, curves, rules, times, solver statistics and sample predictions.
Html run_sections(const Summary& summary);

/// The weights over time, of the heaviest rules if there are too many to tell apart.
Chart weight_chart(const Summary& summary);

/// `labels` are columns to put first, which tell several runs apart. Each weighted rule has a column, under its text.
std::string history_header(std::vector<std::string> labels, const Summary& summary);
std::string history_rows(const std::vector<std::string>& labels, const Summary& summary);

}  // namespace deephinge::project
