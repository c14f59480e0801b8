#include "layout.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "cost.hpp"
#include "deephinge/base/disjoint_sets.hpp"

namespace deephinge::solve {
namespace {

/// What becomes of a row. The first three are packed, in this order.
enum class Fate : std::uint8_t { folded, soft, hard, settled, dropped };

constexpr std::array<Range Component::*, 3> sections{&Component::folded, &Component::soft, &Component::hard};

bool has_variable(const Program& program, std::uint32_t row) {
  return std::ranges::any_of(program.columns_of(row), [&](AtomId column) { return index(column) < program.variables; });
}

Fate fate_of(const Program& program, std::uint32_t row, const Reach& reach) {
  const RowKind kind = kind_of(program, row);
  if (is_one_sided(kind) && reach.greatest <= 0) return Fate::dropped;
  if (is_hard(kind) && reach.free == 0 && !has_variable(program, row)) return Fate::dropped;
  if (reach.free + reach.inputs == 0) return Fate::settled;
  if (is_hard(kind)) return Fate::hard;
  const bool smooth = is_one_sided(kind) ? reach.least >= 0 : kind != RowKind::absolute;
  return reach.free == 0 || (reach.free == 1 && smooth) ? Fate::folded : Fate::soft;
}

class LayoutBuilder {
 public:
  LayoutBuilder(const Program& program, Layout& layout)
      : program_(program),
        layout_(layout),
        fates_(program.rows()),
        sizes_(program.rows()),
        links_(program.rows()),
        owners_(program.variables) {}

  void run() {
    classify_rows();
    find_components();
    place_variables();
    place_rows();
    schedule(layout_, places_);
    pack();
  }

 private:
  Reach reach(std::uint32_t row) const { return reach_of(program_, layout_.fixings, row); }

  bool is_packed(std::uint32_t row) const { return fates_[row] < Fate::settled; }

  template <class Visit>
  void for_free(std::uint32_t row, const Visit& visit) const {
    for (std::uint32_t term = program_.starts[row]; term < program_.starts[row + 1]; ++term) {
      const auto column = static_cast<std::uint32_t>(program_.columns[term]);
      if (layout_.fixings.is_free(column)) visit(column);
    }
  }

  void classify_rows() {
    input_starts_.resize(chunks_of(first(program_.rows())).size() + 2);
    for_chunks(first(program_.rows()), [&](Range rows) {
      std::uint32_t inputs = 0;
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        const Reach found = reach(row);
        fates_[row] = fate_of(program_, row, found);
        sizes_[row] = found.free;
        links_[row] = found.last_free;
        inputs += is_packed(row) ? found.inputs : 0;
      }
      input_starts_[rows.begin / chunk_size + 1] = inputs;
    });
    std::partial_sum(input_starts_.begin(), input_starts_.end(), input_starts_.begin());
  }

  void settle(std::uint32_t row) {
    const RowKind kind = kind_of(program_, row);
    const double cost = potential(kind, reach(row).constant);
    if (!is_hard(kind)) {
      layout_.settled_potentials[index(program_.groups[row])] += cost;
    } else if (cost > layout_.settled_violation) {
      layout_.settled_violation = cost;
      layout_.most_violated = RowId{row};
    }
  }

  void find_components() {
    DisjointSets sets(program_.variables);
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (fates_[row] == Fate::settled) settle(row);
      if (fates_[row] != Fate::soft && fates_[row] != Fate::hard) continue;
      for_free(row, [&](std::uint32_t j) {
        owners_[j] = 1;
        if (j != links_[row]) sets.join(j, links_[row]);
      });
    }
    std::uint32_t count = 1;
    for (std::uint32_t j = 0; j < program_.variables; ++j) {
      if (owners_[j] != 0) owners_[j] = sets.find(j) == j ? count++ : owners_[sets.find(j)];
    }
    layout_.components.resize(count);
  }

  /// Turns counts, held in each range's end, into empty ranges that follow each other, ready to be filled.
  std::uint32_t open_ranges(Range Component::*member, std::uint32_t start) {
    for (Component& component : layout_.components) {
      const std::uint32_t count = (component.*member).end;
      component.*member = {start, start};
      start += count;
    }
    return start;
  }

  /// The variables of a hard row become neighbours, so that the row tends to lie in one tile and few cache lines.
  void place_variables() {
    std::vector<Component>& components = layout_.components;
    for (std::uint32_t j = 0; j < program_.variables; ++j) {
      if (layout_.fixings.is_free(j)) ++components[owners_[j]].variables.end;
    }
    layout_.variable_origins.resize(open_ranges(&Component::variables, 0));
    places_.assign(program_.variables, Fixings::unfixed);
    const auto place = [&](std::uint32_t j) {
      if (places_[j] != Fixings::unfixed) return;
      places_[j] = components[owners_[j]].variables.end++;
      layout_.variable_origins[places_[j]] = j;
    };
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (fates_[row] == Fate::hard) for_free(row, place);
    }
    for (std::uint32_t j = 0; j < program_.variables; ++j) {
      if (layout_.fixings.is_free(j)) place(j);
    }
  }

  void place_rows() {
    const auto section_of = [&](std::uint32_t row) -> Range& {
      return layout_.components[sizes_[row] > 0 ? owners_[links_[row]] : 0].*sections[index(fates_[row])];
    };
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (is_packed(row)) ++section_of(row).end;
    }
    std::uint32_t count = 0;
    for (const auto section : sections) count = open_ranges(section, count);
    layout_.row_origins.resize(count);
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (is_packed(row)) layout_.row_origins[section_of(row).end++] = row;
    }
  }

  /// Reads the program in its own order and scatters the rows, which misses the cache less than gathering them would.
  void pack() {
    const std::size_t count = layout_.row_origins.size();
    layout_.rows.resize(count + 1);
    layout_.constants.resize(count);
    for_indices(first(count), [&](std::uint32_t packed) {
      links_[layout_.row_origins[packed]] = packed;
      layout_.rows[packed].start = sizes_[layout_.row_origins[packed]];
    });
    layout_.rows.back() = {0, 0};
    std::uint32_t terms = 0;
    for (PackedRow& row : layout_.rows) {
      const std::uint32_t size = std::exchange(row.start, terms);
      terms += size;
    }
    layout_.columns.resize(terms);
    layout_.coefficients.resize(terms);
    layout_.input_terms.resize(input_starts_.back());
    for_chunks(first(program_.rows()), [&](Range rows) {
      InputTerm* next_input = layout_.input_terms.data() + input_starts_[rows.begin / chunk_size];
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        if (is_packed(row)) write_row(row, next_input);
      }
    });
  }

  void write_row(std::uint32_t row, InputTerm*& next_input) {
    const std::uint32_t packed = links_[row];
    const std::uint32_t variables = program_.variables;
    std::uint32_t next = layout_.rows[packed].start;
    double constant = program_.constants[row];
    for_terms({program_.starts[row], program_.starts[row + 1]}, [&](std::uint32_t term) {
      const auto column = static_cast<std::uint32_t>(program_.columns[term]);
      const double coefficient = program_.coefficients[term];
      if (column >= variables) {
        *next_input++ = {packed, column - variables, coefficient};
      } else if (places_[column] == Fixings::unfixed) {
        constant += coefficient * layout_.fixings.values[column];
      } else {
        layout_.columns[next] = places_[column];
        layout_.coefficients[next++] = coefficient;
      }
    });
    layout_.rows[packed].group = static_cast<std::uint32_t>(program_.groups[row]);
    layout_.constants[packed] = constant;
  }

  const Program& program_;
  Layout& layout_;
  // For each of the program's rows.
  Buffer<Fate> fates_;
  Buffer<std::uint32_t> sizes_;  ///< How many free variables it has.
  Buffer<std::uint32_t> links_;  ///< One of those; once the rows are sorted, its packed index.

  std::vector<std::uint32_t> input_starts_;  ///< For each chunk of rows.
  std::vector<std::uint32_t> owners_;        ///< The component of each variable.
  std::vector<std::uint32_t> places_;        ///< The packed index of each variable that has one.
};

Layout make_layout(const Program& program, std::span<const Pin> pins) {
  Layout layout{&program, propagate(program, pins), std::vector<double>(program.kinds.size())};
  LayoutBuilder(program, layout).run();
  return layout;
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (... + (vectors.capacity() * sizeof(typename Vectors::value_type)));
}

}  // namespace

Problem::Problem(const Program& program, std::span<const Pin> pins)
    : layout_(std::make_shared<const Layout>(make_layout(program, pins))) {}

std::size_t Problem::bytes() const {
  const Layout& own = *layout_;
  return sizeof(Layout) + bytes_of(own.fixings.values, own.fixings.reasons, own.fixings.forcings,
                                   own.settled_potentials, own.variable_origins, own.row_origins, own.rows,
                                   own.constants, own.columns, own.coefficients, own.input_terms, own.components,
                                   own.tiles, own.rounds);
}

}  // namespace deephinge::solve
