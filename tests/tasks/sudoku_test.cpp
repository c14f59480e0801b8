#include "deephinge/datasets/sudoku.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/digits.hpp"
#include "task_data.hpp"

namespace deephinge::test {
namespace {

using data::Partition;
using data::Split;
using datasets::Grid;

bool obeys_sudoku(const Grid& grid, std::size_t size) {
  const std::size_t box = size == 4 ? 2 : 3;
  std::set<std::array<std::size_t, 3>> seen;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    seen.insert({{0, cell / size, grid[cell]},
                 {1, cell % size, grid[cell]},
                 {2, cell / size / box * box + cell % size / box, grid[cell]}});
  }
  return seen.size() == 3 * size * size && std::ranges::max(grid) < size;
}

/// The digit that one of write_digits' images shows.
std::size_t digit_shown(const std::vector<float>& pixels) {
  std::size_t patch = 0;
  while (pixels[patch / 4 * 7 * 28 + patch % 4 * 7] < 0.5) ++patch;
  return patch;
}

class Puzzles : public testing::TestWithParam<std::size_t> {
 protected:
  void prepare(const Words& more) {
    const auto ended = run(Words{"prepare", "sudoku", "--mnist", write_digits(scratch), "--size", std::to_string(size),
                                 "--output", scratch / "data.h5"} +
                           more);
    ASSERT_EQ(ended.code, 0) << ended.err;
    source = data::open_dataset(scratch / "data.h5", schema);
  }

  /// Calls `visit` with the puzzle, the cell and the pixels of each image.
  template <class Visit>
  void for_each_image(Split split, Visit visit) {
    const auto entities = source->table(split, neural, Partition::entities, {});
    std::vector<std::uint32_t> rows(static_cast<std::size_t>(std::ranges::max(entities.values)) + 1);
    std::iota(rows.begin(), rows.end(), 0);
    const auto features = source->features(split, neural, rows);
    for (std::size_t i = 0; i < entities.size(); ++i) {
      visit(number_of(entities[i][0]), number_of(entities[i][1]),
            features.dense_row(static_cast<std::size_t>(entities.values[i])));
    }
  }

  std::vector<Grid> grids_shown(Split split) {
    std::vector<Grid> grids(source->costs(split).size(), Grid(size * size));
    for_each_image(split, [&](std::size_t puzzle, std::size_t cell, const auto& pixels) {
      if (cell < size * size) grids[puzzle][cell] = digit_shown(pixels);
    });
    return grids;
  }

  std::string model() const { return fmt::format("sudoku/sudoku-{}.yaml", size); }

  const std::size_t size = GetParam();
  Scratch scratch;
  rules::Schema schema;
  PredicateId neural = datasets::declare(schema, "Neural", 3, size);
  PredicateId valid = datasets::declare(schema, "Valid", 1);
  std::unique_ptr<data::Source> source;
};

INSTANTIATE_TEST_SUITE_P(Sudoku, Puzzles, testing::Values(4, 9));

TEST_P(Puzzles, AreValidAsLabelledWithAllOfTrainingAndHalfOfTheRestValid) {
  prepare({"--train", "6", "--validation", "4", "--test", "20"});
  for (const auto& [split, expected] : {std::pair(Split::train, 6), {Split::validation, 2}, {Split::test, 10}}) {
    const auto grids = grids_shown(split);
    const auto truth = source->table(split, valid, Partition::truth, {});
    ASSERT_EQ(truth.size(), grids.size());
    EXPECT_EQ(std::ranges::count(truth.values, 1), expected);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      EXPECT_EQ(obeys_sudoku(grids[number_of(truth[i][0])], size), truth.values[i] == 1);
    }
  }
}

TEST_P(Puzzles, ShareNoImageBetweenSplits) {
  prepare({"--train", "8", "--validation", "4", "--test", "4"});
  std::map<std::vector<float>, Split> homes;
  for (const auto split : data::kSplits) {
    for_each_image(split, [&](auto, auto, const auto& pixels) {
      EXPECT_EQ(homes.try_emplace(pixels, split).first->second, split);
    });
  }
}

TEST_P(Puzzles, HaveLabelsOnlyForTheImagesOfOneFirstRow) {
  prepare({"--train", "12", "--test", "0"});
  std::map<std::pair<std::size_t, std::size_t>, std::vector<float>> images;
  for_each_image(Split::train, [&](auto puzzle, auto cell, const auto& pixels) { images[{puzzle, cell}] = pixels; });
  std::set<std::vector<float>> first_row;
  for (std::size_t cell = 0; cell < size; ++cell) first_row.insert(images[{0, cell}]);
  std::set<std::vector<float>> labelled;
  const auto truth = source->table(Split::train, neural, Partition::truth, {});
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const auto& pixels = images[{number_of(truth[i][0]), number_of(truth[i][1])}];
    EXPECT_EQ(digit_shown(pixels) == number_of(truth[i][2]), truth.values[i] == 1);
    labelled.insert(pixels);
  }
  EXPECT_EQ(labelled, first_row);
}

/// Only a swap keeps each digit's count, or nearly only. Half of the replacements change one cell, a quarter two.
TEST_P(Puzzles, AreCorruptedByReplacementsOrSwapsWithHalvingOdds) {
  constexpr int kDraws = 4000;
  const datasets::Sudoku sudoku(size);
  Random random(1);
  const auto grid = sudoku.draw_valid(random);
  ASSERT_TRUE(obeys_sudoku(grid, size));
  double swapped = 0;
  double single = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const auto corrupted = sudoku.corrupt(grid, random);
    ASSERT_FALSE(sudoku.is_valid(corrupted));
    const int changed =
        std::inner_product(grid.begin(), grid.end(), corrupted.begin(), 0, std::plus(), std::not_equal_to());
    ASSERT_LE(changed, 20);
    single += changed == 1 ? 1 : 0;
    swapped += std::ranges::is_permutation(grid, corrupted) ? 1 : 0;
  }
  EXPECT_NEAR(swapped / kDraws, 0.5, 0.04);
  EXPECT_NEAR(single / kDraws, 0.25, 0.03);
}

/// The stand-in digits are read without fault, so the ranking is the rules' own.
TEST_P(Puzzles, AreRankedPerfectlyOnceTheDigitsAreLearned) {
  prepare({"--train", "12", "--test", "40"});
  const auto summary = train_task(scratch, model(), {"--epochs", "25", "-D", "warp.degrees=0", "-D", "warp.shift=0"});
  EXPECT_EQ(summary["metrics"]["Neural"]["categorical"]["accuracy"], 1.0);
  EXPECT_EQ(summary["auroc"], 1.0);
}

TEST(SudokuPreparer, RefusesOtherSizesAndDigitsWithoutImagesAndLeavesNoFile) {
  const Scratch scratch;
  const auto digits = write_digits(scratch, 20, 3);
  for (const auto& [size, message] :
       {std::pair("6", "must be 4 or 9"), {"4", "the test split has no image of the digit 3"}}) {
    const auto ended = run({"prepare", "sudoku", "--mnist", digits, "--size", size, "-o", scratch / "data.h5"});
    EXPECT_EQ(ended.code, 2);
    EXPECT_THAT(ended.err, testing::HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(scratch / "data.h5"));
  }
}

}  // namespace
}  // namespace deephinge::test
