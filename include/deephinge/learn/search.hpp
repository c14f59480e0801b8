// Choosing rule weights by trial, as PSL's grid and random searches do.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace deephinge::learn {

inline constexpr std::size_t kMaxSearchPoints = 1'000'000;

enum class SearchKind {
  none,
  grid,                    ///< Every point of the grid.
  random_grid,             ///< Distinct random points of it.
  guided_random_grid,      ///< Some random points, then the neighbours of the best of those.
  continuous_random_grid,  ///< Random directions, from no grid.
};

struct SearchSettings {
  SearchKind kind = SearchKind::none;
  std::vector<double> grid{0.001, 0.01, 0.1, 1, 10};  ///< The values that each weight can take.
  std::size_t points = 150;                           ///< The most that a random search of the grid tries.
  std::size_t seeds = 25;                             ///< The guided search's random points.
  std::size_t explored = 10;                          ///< How many of those have their neighbours tried.
  std::size_t samples = 250;                          ///< Of the continuous search.
  bool dirichlet = true;                              ///< Whether they lie on the simplex, or else on the sphere.
  double alpha = 0.05;                                ///< The Dirichlet distribution's concentration.
};

/// The merit of some weights, where more is better. `done` is the share of the search that is over.
using Merit = std::function<double(std::span<const double> weights, double done)>;

struct SearchResult {
  std::vector<double> weights;  ///< The first of those with the greatest merit.
  double merit = 0;
  std::size_t tried = 0;
};

/// Searches for `count` weights. Throws InputError for a full grid of more than kMaxSearchPoints.
SearchResult search_weights(std::size_t count, const SearchSettings& settings, std::uint64_t seed, const Merit& merit);

}  // namespace deephinge::learn
