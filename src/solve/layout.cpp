#include "layout.hpp"

#include <array>
#include <numeric>

#include "cost.hpp"

namespace deephinge::solve {
namespace {

/// What becomes of a row. The first three are packed, in this order.
enum class Fate : std::uint8_t { folded, soft, hard, settled, dropped };

constexpr std::array<Range Component::*, 3> sections{&Component::folded, &Component::soft, &Component::hard};

bool has_variable(const Program& program, std::uint32_t row) {
  return std::any_of(program.columns.begin() + program.starts[row], program.columns.begin() + program.starts[row + 1],
                     [&](AtomId column) { return index(column) < program.variables; });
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
      : program_(program), layout_(layout), fates_(program.rows()), owners_(program.variables) {}

  void run() {
    for_indices(first(program_.rows()), [&](std::uint32_t row) { fates_[row] = fate_of(program_, row, reach(row)); });
    find_components();
    place_variables();
    place_rows();
    schedule(layout_, places_);
    pack();
  }

 private:
  Reach reach(std::uint32_t row) const { return reach_of(program_, layout_.fixings, row); }

  template <class Visit>
  void for_free(std::uint32_t row, const Visit& visit) const {
    for (std::uint32_t term = program_.starts[row]; term < program_.starts[row + 1]; ++term) {
      const auto column = static_cast<std::uint32_t>(program_.columns[term]);
      if (layout_.fixings.is_free(column)) visit(column);
    }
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

  /// By union-find, in which a set's root is its least member.
  void find_components() {
    std::vector<std::uint32_t> parents(program_.variables);
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](std::uint32_t j) {
      while (parents[j] != parents[parents[j]]) j = parents[j] = parents[parents[j]];
      return parents[j];
    };
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (fates_[row] == Fate::settled) settle(row);
      if (fates_[row] != Fate::soft && fates_[row] != Fate::hard) continue;
      std::uint32_t joined = Fixings::unfixed;
      for_free(row, [&](std::uint32_t j) {
        owners_[j] = 1;
        const std::uint32_t root = root_of(j);
        if (joined != Fixings::unfixed && root != joined) parents[std::max(root, joined)] = std::min(root, joined);
        joined = std::min(root, joined);
      });
    }
    std::uint32_t count = 1;
    for (std::uint32_t j = 0; j < program_.variables; ++j) {
      if (owners_[j] != 0) owners_[j] = parents[j] == j ? count++ : owners_[root_of(j)];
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
    Buffer<std::uint32_t> row_owners(program_.rows());
    for_indices(first(program_.rows()), [&](std::uint32_t row) {
      row_owners[row] = 0;
      if (fates_[row] < Fate::settled) for_free(row, [&](std::uint32_t j) { row_owners[row] = owners_[j]; });
    });
    const auto section_of = [&](std::uint32_t row) -> Range& {
      return layout_.components[row_owners[row]].*sections[index(fates_[row])];
    };
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (fates_[row] < Fate::settled) ++section_of(row).end;
    }
    std::uint32_t count = 0;
    for (const auto section : sections) count = open_ranges(section, count);
    layout_.row_origins.resize(count);
    for (std::uint32_t row = 0; row < program_.rows(); ++row) {
      if (fates_[row] < Fate::settled) layout_.row_origins[section_of(row).end++] = row;
    }
  }

  struct Offsets {
    std::uint32_t terms = 0;
    std::uint32_t inputs = 0;
  };

  /// Counts the terms of each chunk of rows, so that all chunks can then be written at once.
  void pack() {
    const Range all = first(layout_.row_origins.size());
    std::vector<Offsets> offsets(chunks_of(all).size() + 2);
    layout_.rows.resize(all.end + 1);
    layout_.constants.resize(all.end);
    for_chunks(all, [&](Range rows) { offsets[rows.begin / chunk_size + 1] = count_terms(rows); });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin(), [](Offsets a, Offsets b) {
      return Offsets{a.terms + b.terms, a.inputs + b.inputs};
    });
    layout_.rows.back() = {offsets.back().terms, 0};
    layout_.columns.resize(offsets.back().terms);
    layout_.coefficients.resize(offsets.back().terms);
    layout_.input_terms.resize(offsets.back().inputs);
    for_chunks(all, [&](Range rows) { write_terms(rows, offsets[rows.begin / chunk_size]); });
  }

  Offsets count_terms(Range rows) const {
    Offsets count;
    for (std::uint32_t packed = rows.begin; packed < rows.end; ++packed) {
      const std::uint32_t row = layout_.row_origins[packed];
      for (std::uint32_t term = program_.starts[row]; term < program_.starts[row + 1]; ++term) {
        const std::size_t column = index(program_.columns[term]);
        count.terms += layout_.fixings.is_free(column) ? 1 : 0;
        count.inputs += column >= program_.variables ? 1 : 0;
      }
    }
    return count;
  }

  void write_terms(Range rows, Offsets next) {
    for (std::uint32_t packed = rows.begin; packed < rows.end; ++packed) {
      const std::uint32_t row = layout_.row_origins[packed];
      layout_.rows[packed] = {next.terms, static_cast<std::uint32_t>(program_.groups[row])};
      double constant = program_.constants[row];
      for (std::uint32_t term = program_.starts[row]; term < program_.starts[row + 1]; ++term) {
        const auto column = static_cast<std::uint32_t>(program_.columns[term]);
        const double coefficient = program_.coefficients[term];
        if (column >= program_.variables) {
          layout_.input_terms[next.inputs++] = {packed, column - program_.variables, coefficient};
        } else if (places_[column] == Fixings::unfixed) {
          constant += coefficient * layout_.fixings.values[column];
        } else {
          layout_.columns[next.terms] = places_[column];
          layout_.coefficients[next.terms++] = coefficient;
        }
      }
      layout_.constants[packed] = constant;
    }
  }

  const Program& program_;
  Layout& layout_;
  Buffer<Fate> fates_;
  std::vector<std::uint32_t> owners_;  ///< The component of each variable.
  std::vector<std::uint32_t> places_;  ///< The packed index of each variable that has one.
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
