// Gives the cells of Sudoku grids their images, and writes the dataset.
#include <algorithm>

#include "deephinge/data/dataset.hpp"
#include "deephinge/datasets/fact_list.hpp"
#include "deephinge/datasets/shuffled.hpp"
#include "deephinge/datasets/sudoku.hpp"

namespace deephinge::datasets {
namespace {

constexpr std::size_t kPuzzlesAtOnce = 1024;

/// For each digit, some of its images.
using Piles = std::vector<std::vector<std::uint32_t>>;

Piles shuffled_piles(const Images& images, std::size_t digits, Random& random) {
  Piles piles(digits);
  for (const auto image : shuffled_numbers(images.size(), random)) {
    if (images.labels[image] < digits) piles[images.labels[image]].push_back(image);
  }
  return piles;
}

/// Removes and returns `count` images of each digit, or half of them if that is fewer.
Piles hold_out(Piles& piles, std::size_t count) {
  Piles held;
  for (auto& pile : piles) {
    const auto first = pile.end() - static_cast<std::ptrdiff_t>(std::min(count, pile.size() / 2));
    held.emplace_back(first, pile.end());
    pile.erase(first, pile.end());
  }
  return held;
}

/// Deals each digit's images in turn, and shuffles them when they run out. Rows number the images as first dealt.
class Dealer {
 public:
  Dealer(Piles piles, std::size_t images) : piles_(std::move(piles)), dealt_(piles_.size()), rows_(images) {}

  std::size_t deal_row(std::size_t digit, Random& random) {
    auto& pile = piles_[digit];
    const std::size_t turn = dealt_[digit]++;
    if (turn > 0 && turn % pile.size() == 0) random.shuffle(std::span(pile));
    const auto image = pile[turn % pile.size()];
    if (turn < pile.size()) {
      rows_[image] = used_.size();
      used_.push_back(image);
    }
    return rows_[image];
  }

  /// The image of each row.
  std::span<const std::uint32_t> used() const { return used_; }

 private:
  Piles piles_;
  std::vector<std::size_t> dealt_;
  std::vector<std::size_t> rows_;
  std::vector<std::uint32_t> used_;
};

class SudokuWriter {
 public:
  SudokuWriter(const SudokuOptions& options, const std::filesystem::path& output)
      : sudoku_(options.size), seed_(options.seed), writer_(output, schema_) {}

  void write_split(data::Split split, const Images& images, Piles piles, std::size_t count) {
    if (count == 0) return;
    if (const auto empty = std::ranges::find(piles, 0U, &Piles::value_type::size); empty != piles.end()) {
      throw InputError("the {} split has no image of the digit {}", name(split), empty - piles.begin());
    }
    writer_.write_shared(split, units());
    Random random(derive_key(seed_, 1 + index(split)));
    Dealer dealer(std::move(piles), images.size());
    for (std::size_t first = 0; first < count; first += kPuzzlesAtOnce) {
      data::Examples examples(schema_);
      for (std::size_t puzzle = first; puzzle < std::min(first + kPuzzlesAtOnce, count); ++puzzle) {
        add_puzzle(split, puzzle, dealer, random, FactList(examples.facts));
        examples.end_example();
      }
      writer_.add_examples(split, examples);
    }
    writer_.add_features(split, neural_, images.pixels.select(dealer.used()));
  }

  void commit() { writer_.commit({}); }

 private:
  data::Facts units() const {
    data::Facts facts(schema_);
    const FactList list(facts);
    for (std::size_t unit = 0; unit < sudoku_.units().size(); ++unit) {
      list.observe(unit_, 1, unit);
      for (const auto cell : sudoku_.units()[unit]) list.observe(in_, 1, cell, unit);
    }
    return facts;
  }

  void add_puzzle(data::Split split, std::size_t puzzle, Dealer& dealer, Random& random, const FactList& list) {
    const bool training = split == data::Split::train;
    const bool valid = training || puzzle % 2 == 0;
    auto grid = sudoku_.draw_valid(random);
    if (!valid) grid = sudoku_.corrupt(grid, random);
    list.target(valid_, puzzle);
    list.truth(valid_, valid, puzzle);
    for (std::size_t cell = 0; cell < grid.size(); ++cell) {
      list.entity(neural_, dealer.deal_row(grid[cell], random), puzzle, cell);
      if (!training) list.truth(neural_, true, puzzle, cell, grid[cell]);
    }
    if (!training) return;
    if (puzzle == 0) {
      first_row_.assign(grid.begin(), grid.begin() + static_cast<std::ptrdiff_t>(sudoku_.size()));
      for (std::size_t cell = 0; cell < first_row_.size(); ++cell) label(puzzle, cell, first_row_[cell], list);
    }
    // So that every batch has labels, each puzzle carries an image of the labelled row in a cell outside its grid.
    const std::size_t carried = puzzle % first_row_.size();
    list.entity(neural_, carried, puzzle, grid.size());
    label(puzzle, grid.size(), first_row_[carried], list);
  }

  void label(std::size_t puzzle, std::size_t cell, std::size_t truth, const FactList& list) const {
    for (std::size_t digit = 0; digit < sudoku_.size(); ++digit) {
      list.truth(neural_, digit == truth, puzzle, cell, digit);
    }
  }

  Sudoku sudoku_;
  std::uint64_t seed_;
  Grid first_row_;  ///< Of the first training puzzle. Its images are the first rows of the features.
  rules::Schema schema_;
  PredicateId neural_ = declare(schema_, "Neural", 3, sudoku_.size());
  PredicateId valid_ = declare(schema_, "Valid", 1);
  PredicateId unit_ = declare(schema_, "Unit", 1);
  PredicateId in_ = declare(schema_, "In", 2);
  data::DatasetWriter writer_;
};

}  // namespace

void prepare_sudoku(const Mnist& mnist, const SudokuOptions& options, const std::filesystem::path& output) {
  SudokuWriter writer(options, output);
  Random random(derive_key(options.seed, 0));
  auto training = shuffled_piles(mnist.train, options.size, random);
  auto validation = hold_out(training, options.validation * options.size);
  writer.write_split(data::Split::train, mnist.train, std::move(training), options.training_puzzles());
  writer.write_split(data::Split::validation, mnist.train, std::move(validation), options.validation);
  writer.write_split(data::Split::test, mnist.test, shuffled_piles(mnist.test, options.size, random), options.test);
  writer.commit();
}

}  // namespace deephinge::datasets
