// Valid and invalid Sudoku grids.
#include <algorithm>

#include "deephinge/base/error.hpp"
#include "deephinge/datasets/shuffled.hpp"
#include "deephinge/datasets/sudoku.hpp"

namespace deephinge::datasets {
namespace {

constexpr std::size_t kMostCorruptions = 10;

}  // namespace

Sudoku::Sudoku(std::size_t size) : size_(size) {
  if (size != 4 && size != 9) throw InputError("a Sudoku's size must be 4 or 9; found {}", size);
  const std::size_t box = size == 4 ? 2 : 3;
  units_.resize(3 * size);
  for (std::size_t cell = 0; cell < size * size; ++cell) {
    const std::size_t row = cell / size;
    const std::size_t column = cell % size;
    auto& peers = earlier_peers_.emplace_back();
    for (const std::size_t unit : {row, size + column, 2 * size + row / box * box + column / box}) {
      peers.insert(peers.end(), units_[unit].begin(), units_[unit].end());
      units_[unit].push_back(cell);
    }
  }
}

bool Sudoku::is_valid(const Grid& grid) const {
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    if (repeats_a_peer(cell, grid)) return false;
  }
  return true;
}

bool Sudoku::repeats_a_peer(std::size_t cell, const Grid& grid) const {
  return std::ranges::any_of(earlier_peers_[cell], [&](std::size_t peer) { return grid[peer] == grid[cell]; });
}

bool Sudoku::fill_from(std::size_t cell, Grid& grid, Random& random) const {
  return cell == grid.size() || std::ranges::any_of(shuffled_numbers(size_, random), [&](std::size_t digit) {
           grid[cell] = digit;
           return !repeats_a_peer(cell, grid) && fill_from(cell + 1, grid, random);
         });
}

Grid Sudoku::draw_valid(Random& random) const {
  Grid grid(size_ * size_);
  fill_from(0, grid, random);
  return grid;
}

Grid Sudoku::corrupt(const Grid& valid, Random& random) const {
  while (true) {
    Grid grid = valid;
    const auto cells = shuffled_numbers(grid.size(), random);
    const bool swaps = random.below(2) == 0;
    const std::size_t most = std::min(kMostCorruptions, grid.size() / (swaps ? 2 : 1));
    for (std::size_t done = 0; done < most && (done == 0 || random.below(2) == 0); ++done) {
      if (swaps) {
        std::swap(grid[cells[2 * done]], grid[cells[2 * done + 1]]);
      } else {
        grid[cells[done]] = (grid[cells[done]] + 1 + random.below(size_ - 1)) % size_;
      }
    }
    if (!is_valid(grid)) return grid;
  }
}

}  // namespace deephinge::datasets
