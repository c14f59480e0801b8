#include "findings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace deephinge::datasets::reproduction {
namespace {

double mean_of(std::span<const double> values) {
  return values.empty() ? 0 : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// The sample's standard deviation.
double deviation_of(std::span<const double> values) {
  if (values.size() < 2) return std::nan("");
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

}  // namespace

Figures figures_of(const Trials& trials) {
  return {mean_of(trials.percents), deviation_of(trials.percents), mean_of(trials.seconds)};
}

FigureTable figures_of(const Variant& variant, const Results& results) {
  FigureTable table;
  for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
    table.baseline[noise] = figures_of(results.baseline[noise]);
    for (std::size_t loss = 0; loss < kLosses.size(); ++loss) {
      table.losses[loss][noise] = figures_of(variant.trials[loss][noise]);
    }
  }
  return table;
}

/// A split has the same images at every noise level, so only the splits are independent.
Finding finding_of(const Variant& variant) {
  const auto& [energy, perceptron] = variant.trials;
  std::vector<double> leads(energy.front().percents.size());
  double energy_seconds = 0;
  double perceptron_seconds = 0;
  for (std::size_t noise = 0; noise < kNoisePercents.size(); ++noise) {
    for (std::size_t split = 0; split < leads.size(); ++split) {
      leads[split] += (energy[noise].percents[split] - perceptron[noise].percents[split]) / kNoisePercents.size();
    }
    energy_seconds += mean_of(energy[noise].seconds);
    perceptron_seconds += mean_of(perceptron[noise].seconds);
  }
  return {mean_of(leads), deviation_of(leads) / std::sqrt(leads.size()), energy_seconds / perceptron_seconds};
}

std::vector<double> final_weights(const project::Summary& summary) {
  std::vector<double> weights;
  for (std::size_t rule = 0; rule < summary.rules.size(); ++rule) {
    if (summary.rules[rule].weight) weights.push_back(summary.weights[rule]);
  }
  return weights;
}

const char* place_of(std::span<const double> weights) {
  constexpr double kNegligible = 0.01;
  const double total = std::reduce(weights.begin(), weights.end());
  if (total < kNegligible) return "collapsed";
  return std::ranges::max(weights) > (1 - kNegligible) * total ? "corner" : "interior";
}

}  // namespace deephinge::datasets::reproduction
