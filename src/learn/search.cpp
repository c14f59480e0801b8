#include "deephinge/learn/search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "deephinge/base/error.hpp"
#include "deephinge/base/random.hpp"

namespace deephinge::learn {
namespace {

/// For each weight, a position among the grid's values.
using GridPoint = std::vector<std::size_t>;

/// Box and Muller's method.
double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

/// The logarithm of a Gamma(shape, 1) variable, by Marsaglia and Tsang's method. At a small shape the variable itself
/// would underflow.
double draw_log_gamma(double shape, Random& random) {
  const double scale = shape + 2.0 / 3;
  while (true) {
    const double normal = draw_normal(random);
    const double cube = std::pow(1 + normal / std::sqrt(9 * scale), 3);
    if (cube > 0 && std::log(random.uniform()) < normal * normal / 2 + scale * (1 - cube + std::log(cube))) {
      return std::log(scale * cube) + std::log(random.uniform()) / shape;
    }
  }
}

std::vector<double> draw_direction(std::size_t count, const SearchSettings& settings, Random& random) {
  std::vector<double> weights(count);
  for (auto& weight : weights) {
    weight = settings.dirichlet ? draw_log_gamma(settings.alpha, random) : std::log(std::abs(draw_normal(random)));
  }
  const double largest = std::ranges::max(weights);
  for (auto& weight : weights) weight = std::exp(weight - largest);
  const double size = settings.dirichlet
                          ? std::accumulate(weights.begin(), weights.end(), 0.0)
                          : std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
  for (auto& weight : weights) weight /= size;
  return weights;
}

class Search {
 public:
  Search(std::size_t count, const SearchSettings& settings, std::uint64_t seed, const Merit& merit)
      : count_(count), settings_(settings), merit_(merit), random_(seed) {}

  SearchResult run() {
    const double size = std::pow(static_cast<double>(settings_.grid.size()), static_cast<double>(count_));
    if (settings_.kind == SearchKind::continuous_random_grid) {
      budget_ = settings_.samples;
      while (best_.tried < budget_) attempt(draw_direction(count_, settings_, random_));
    } else if (settings_.kind == SearchKind::grid) {
      if (size > kMaxSearchPoints) {
        throw InputError(
            "a grid of {} values for each of {} rules has {:.3g} points, and the limit is {}; use fewer "
            "values, or RandomGridSearch",
            settings_.grid.size(), count_, size, kMaxSearchPoints);
      }
      budget_ = static_cast<std::size_t>(size);
      try_whole_grid();
    } else {
      budget_ = static_cast<std::size_t>(std::min(size, static_cast<double>(settings_.points)));
      const bool guided = settings_.kind == SearchKind::guided_random_grid;
      const auto seeds = try_random_points(guided ? std::min(settings_.seeds, budget_) : budget_);
      if (guided) {
        std::for_each_n(seeds.begin(), std::min(seeds.size(), settings_.explored),
                        [&](const auto& seed) { try_neighbours(seed.second); });
      }
    }
    return best_;
  }

 private:
  double attempt(std::vector<double> weights) {
    const double merit = merit_(weights, static_cast<double>(best_.tried) / static_cast<double>(budget_));
    if (best_.tried++ == 0 || merit > best_.merit) best_ = {std::move(weights), merit, best_.tried};
    return merit;
  }

  double attempt(const GridPoint& point) {
    std::vector<double> weights(count_);
    std::ranges::transform(point, weights.begin(), [&](std::size_t position) { return settings_.grid[position]; });
    return attempt(std::move(weights));
  }

  void try_whole_grid() {
    for (GridPoint point(count_); best_.tried < budget_;) {
      attempt(point);
      for (std::size_t i = count_; i > 0 && ++point[i - 1] == settings_.grid.size(); --i) point[i - 1] = 0;
    }
  }

  /// Returns them with their merits, the best first.
  std::vector<std::pair<double, GridPoint>> try_random_points(std::size_t wanted) {
    std::vector<std::pair<double, GridPoint>> tried;
    for (GridPoint point(count_); tried.size() < wanted;) {
      for (auto& position : point) position = random_.below(settings_.grid.size());
      if (visited_.insert(point).second) tried.emplace_back(attempt(point), point);
    }
    std::ranges::stable_sort(tried, std::greater(), [](const auto& entry) { return entry.first; });
    return tried;
  }

  void try_neighbours(const GridPoint& centre) {
    for (std::size_t i = 0; i < count_; ++i) {
      // Below position 0 the number wraps round, and so is past the grid too.
      for (const std::size_t position : {centre[i] - 1, centre[i] + 1}) {
        if (position >= settings_.grid.size() || best_.tried == budget_) continue;
        auto point = centre;
        point[i] = position;
        if (visited_.insert(point).second) attempt(point);
      }
    }
  }

  std::size_t count_;
  const SearchSettings& settings_;
  const Merit& merit_;
  Random random_;
  std::size_t budget_ = 0;
  std::set<GridPoint> visited_;
  SearchResult best_;
};

}  // namespace

SearchResult search_weights(std::size_t count, const SearchSettings& settings, std::uint64_t seed, const Merit& merit) {
  return Search(count, settings, seed, merit).run();
}

}  // namespace deephinge::learn
