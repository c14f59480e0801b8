// Lets threads share one Gauss-Seidel sweep. A component's variables are cut into parts; a tile is the rows that touch
// the same parts; and a round is tiles with no part in common, which give the same result in any order.
#include <bit>
#include <numeric>

#include "layout.hpp"

namespace deephinge::solve {
namespace {

using Parts = std::uint16_t;  ///< A set of parts.
constexpr std::uint32_t part_count = 16;
constexpr std::uint32_t rows_for_threads = 1U << 15;
constexpr std::uint32_t rows_for_fine_tiles = 1U << 19;

/// Halves the number of parts, so that there are fewer and larger tiles.
Parts coarsen(Parts parts) { return parts | ((parts & 0x5555U) << 1U) | ((parts & 0xAAAAU) >> 1U); }

class Scheduler {
 public:
  Scheduler(Layout& layout, std::span<const std::uint32_t> places, const Component& component)
      : layout_(layout), places_(places), component_(component), parts_(component.variables.size()) {
    cut_variables();
  }

  void add_tiles(Range rows) {
    Buffer<Parts> keys(rows.size());
    for_indices(first(rows.size()), [&](std::uint32_t i) { keys[i] = parts_of(rows.begin + i); });
    std::vector<std::uint32_t> sizes(1U << part_count);
    for (const Parts key : keys) ++sizes[key];

    std::vector<std::uint32_t> cursors(sizes.size());
    std::uint32_t next = rows.begin;
    for (const std::vector<Parts>& round : make_rounds(sizes)) {
      const auto first_tile = static_cast<std::uint32_t>(layout_.tiles.size());
      for (const Parts key : round) {
        cursors[key] = next;
        layout_.tiles.push_back({next, next + sizes[key]});
        next += sizes[key];
      }
      layout_.rounds.push_back({first_tile, static_cast<std::uint32_t>(layout_.tiles.size())});
    }
    Buffer<std::uint32_t> origins(rows.size());
    std::copy_n(layout_.row_origins.begin() + rows.begin, rows.size(), origins.begin());
    for (std::uint32_t i = 0; i < rows.size(); ++i) layout_.row_origins[cursors[keys[i]]++] = origins[i];
  }

 private:
  /// Calls visit with the position in the component of each of a row's free variables.
  template <class Visit>
  void for_positions(std::uint32_t packed, const Visit& visit) const {
    const Program& program = *layout_.program;
    const std::uint32_t row = layout_.row_origins[packed];
    for (std::uint32_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
      const std::size_t column = index(program.columns[term]);
      if (column >= places_.size() || places_[column] == Fixings::unfixed) continue;
      visit(places_[column] - component_.variables.begin);
    }
  }

  /// Into runs with about as many terms each, judged from a sample of the rows.
  void cut_variables() {
    constexpr std::uint32_t sample_stride = 17;
    std::vector<std::uint32_t> degrees(parts_.size());
    for (const Range rows : {component_.soft, component_.hard}) {
      for (std::uint32_t row = rows.begin; row < rows.end; row += sample_stride) {
        for_positions(row, [&](std::uint32_t position) { ++degrees[position]; });
      }
    }
    std::partial_sum(degrees.begin(), degrees.end(), degrees.begin());
    const double scale = part_count / (degrees.back() + 1.0);
    for (std::size_t j = 0; j < parts_.size(); ++j) parts_[j] = static_cast<std::uint8_t>(degrees[j] * scale);
  }

  Parts parts_of(std::uint32_t row) const {
    Parts parts = 0;
    for_positions(row, [&](std::uint32_t position) { parts |= 1U << parts_[position]; });
    const unsigned others = parts & (parts - 1U);
    const bool has_three = (others & (others - 1U)) != 0;
    return has_three || component_.swept_rows() < rows_for_fine_tiles ? coarsen(parts) : parts;
  }

  /// First fit. Tiles whose first and last parts differ in the same bits come together, and in order, so that a thread
  /// keeps its parts, and their cache lines, for several rounds. Next, tiles of like size come together.
  static std::vector<std::vector<Parts>> make_rounds(const std::vector<std::uint32_t>& sizes) {
    std::vector<Parts> keys;
    for (std::size_t key = 0; key < sizes.size(); ++key) {
      if (sizes[key] > 0) keys.push_back(static_cast<Parts>(key));
    }
    const auto first_part = [](Parts parts) { return static_cast<unsigned>(std::countr_zero(parts)); };
    std::ranges::stable_sort(
        keys, {}, [&](Parts key) { return std::pair(first_part(key) ^ (std::bit_width(key) - 1U), ~sizes[key]); });
    std::vector<std::vector<Parts>> rounds;
    std::vector<Parts> taken;
    for (const Parts key : keys) {
      const std::size_t round =
          std::find_if(taken.begin(), taken.end(), [&](Parts parts) { return (parts & key) == 0; }) - taken.begin();
      taken.resize(std::max(taken.size(), round + 1));
      rounds.resize(taken.size());
      taken[round] |= key;
      rounds[round].push_back(key);
    }
    for (std::vector<Parts>& round : rounds) std::ranges::sort(round, {}, first_part);
    return rounds;
  }

  Layout& layout_;
  std::span<const std::uint32_t> places_;
  const Component& component_;
  std::vector<std::uint8_t> parts_;  ///< Of each variable of the component.
};

}  // namespace

void schedule(Layout& layout, std::span<const std::uint32_t> places) {
  for (Component& component : std::span(layout.components).subspan(1)) {
    component.tiles.begin = layout.tiles.size();
    component.rounds.begin = layout.rounds.size();
    if (component.swept_rows() < rows_for_threads) {
      for (const Range rows : {component.soft, component.hard}) {
        if (rows.size() > 0) layout.tiles.push_back(rows);
      }
    } else {
      Scheduler scheduler(layout, places, component);
      scheduler.add_tiles(component.soft);
      scheduler.add_tiles(component.hard);
    }
    component.tiles.end = layout.tiles.size();
    component.rounds.end = layout.rounds.size();
  }
}

}  // namespace deephinge::solve
