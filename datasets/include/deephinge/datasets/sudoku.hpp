// Visual Sudoku: an example is a full grid of images of digits, and whether it obeys the rules of Sudoku.
#pragma once

#include <optional>

#include "deephinge/base/random.hpp"
#include "deephinge/datasets/mnist.hpp"

namespace deephinge::datasets {

/// Digits from 0, row after row.
using Grid = std::vector<std::size_t>;

class Sudoku {
 public:
  /// The size is 4 or 9.
  explicit Sudoku(std::size_t size);

  std::size_t size() const { return size_; }
  /// The cells of each row, column and box.
  const std::vector<std::vector<std::size_t>>& units() const { return units_; }

  bool is_valid(const Grid& grid) const;
  Grid draw_valid(Random& random) const;
  /// Either replaces digits or swaps pairs, with even odds: once, and again with probability 0.5 each time, at most ten
  /// times and never in a cell twice. Starts afresh if the result is valid.
  Grid corrupt(const Grid& valid, Random& random) const;

 private:
  bool repeats_a_peer(std::size_t cell, const Grid& grid) const;
  bool fill_from(std::size_t cell, Grid& grid, Random& random) const;

  std::size_t size_;
  std::vector<std::vector<std::size_t>> units_;
  std::vector<std::vector<std::size_t>> earlier_peers_;  ///< For each cell, those before it in any of its units.
};

struct SudokuOptions {
  std::size_t size = 4;
  std::optional<std::size_t> train;  ///< Nothing for 50 puzzles of size 4, or 100 of size 9.
  std::size_t validation = 0;        ///< Made of training images that the training split does not get.
  std::size_t test = 1000;
  std::uint64_t seed = 0;

  std::size_t training_puzzles() const { return train.value_or(size == 4 ? 50 : 100); }
};

/// Training puzzles are all valid, and only the first row of the first has its digits' labels. In the other splits
/// every second puzzle is invalid. A split uses an image again only when it has used all of that digit.
void prepare_sudoku(const Mnist& mnist, const SudokuOptions& options, const std::filesystem::path& output);

}  // namespace deephinge::datasets
