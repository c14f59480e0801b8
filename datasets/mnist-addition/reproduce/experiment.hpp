// The design of the experiment, what was published of it, and what a reproduction finds.
#pragma once

#include <array>

#include "deephinge/datasets/reproduce.hpp"

namespace deephinge::datasets::reproduction {

inline constexpr std::size_t kTrainingAdditions = 150;
inline constexpr std::size_t kTestAdditions = 250;
inline constexpr std::array kNoisePercents{10, 25, 50};
inline constexpr std::array kLosses{"energy", "structured-perceptron"};

template <class T>
using ByNoise = std::array<T, kNoisePercents.size()>;
template <class T>
using ByLoss = std::array<T, kLosses.size()>;

/// Accuracy over the splits, in percent, and the time of one run.
struct Figures {
  double mean = 0;
  double deviation = 0;  ///< NaN for one split.
  double seconds = 0;    ///< 0 where nothing is trained.
};

struct FigureTable {
  ByLoss<ByNoise<Figures>> losses;
  ByNoise<Figures> baseline;
};

/// Dickens, Pryor, Augustine, Albalak and Getoor, "Efficient Learning Losses for Deep Hinge-Loss Markov Random Fields".
inline constexpr FigureTable kPublished{{{{{{77.1, 2.5, 120.3}, {75.3, 4.6, 120.3}, {70.4, 4.2, 121.2}}},
                                          {{{71.2, 3.9, 266.5}, {72.0, 4.6, 281.3}, {75.1, 3.8, 289.9}}}}},
                                        {{{81.8, 2.5}, {59.0, 2.7}, {30.1, 2.5}}}};

/// A departure from noisy-addition.yaml.
struct Recipe {
  std::string name;
  std::string title;
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Each fills a table.
std::vector<Recipe> table_recipes();

/// The energy loss with both safeguards, with one and with none. Together they are the variant kSafeguards.
std::vector<Recipe> safeguard_recipes();
inline constexpr const char* kSafeguards = "safeguards";
inline constexpr std::size_t kSafeguardNoise = 1;  ///< The position of their noise level.

/// One value for each split.
struct Trials {
  std::vector<double> percents;
  std::vector<double> seconds;
};

struct Variant {
  Recipe recipe;
  ByLoss<ByNoise<Trials>> trials;
};

struct ShownRun {
  Recipe recipe;
  project::Summary summary;
};

struct Results {
  std::vector<Variant> variants;
  ByNoise<Trials> baseline;
  std::vector<ShownRun> safeguards;
  std::optional<ShownRun> first;  ///< Of the tables' runs.
  std::string history;            ///< Of all runs, as CSV.
  double seconds = 0;
};

}  // namespace deephinge::datasets::reproduction
