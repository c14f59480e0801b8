#include "presolve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace deephinge::solve {
namespace {

/// Calls visit(variable, coefficient) for each term of a row that is no input.
template <class Visit>
void for_variables(const Program& program, std::size_t row, const Visit& visit) {
  for (std::uint32_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
    const std::size_t column = index(program.columns[term]);
    if (column < program.variables) visit(column, program.coefficients[term]);
  }
}

std::optional<int> forced_side(RowKind kind, const Reach& reach) {
  if (reach.free == 0 || reach.inputs > 0) return std::nullopt;
  const double rounding = 1e-13 * (reach.greatest - reach.least);
  if (reach.least >= -rounding) return 1;
  if (kind != RowKind::equality) return std::nullopt;
  if (reach.greatest <= rounding) return -1;
  return reach.free == 1 ? std::optional(0) : std::nullopt;
}

/// Keeps each hard row's reach up to date as variables are fixed, which takes one visit to each term.
class Propagation {
 public:
  Propagation(const Program& program, Fixings& fixings, std::vector<std::uint32_t> rows)
      : program_(program), fixings_(fixings), rows_(std::move(rows)), starts_(program.variables + 2) {
    reaches_.resize(rows_.size());
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      reaches_[i] = reach_of(program, fixings, rows_[i]);
      for_variables(program, rows_[i], [&](std::size_t j, double) { starts_[j + 2] += fixings.is_free(j) ? 1 : 0; });
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    uses_.resize(starts_.back());
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      for_variables(program, rows_[i], [&](std::size_t j, double coefficient) {
        if (fixings.is_free(j)) uses_[starts_[j + 1]++] = {i, coefficient};
      });
    }
  }

  void run() {
    queue_.resize(rows_.size());
    std::iota(queue_.begin(), queue_.end(), 0);
    for (std::size_t next = 0; next < queue_.size(); ++next) {  // NOLINT(modernize-loop-convert): the queue grows.
      if (const std::optional<int> side = side_of(queue_[next])) force(queue_[next], *side);
    }
  }

 private:
  struct Use {
    std::uint32_t position;  ///< In rows_.
    double coefficient;
  };

  std::optional<int> side_of(std::uint32_t position) const {
    return forced_side(kind_of(program_, rows_[position]), reaches_[position]);
  }

  void force(std::uint32_t position, int side) {
    const std::uint32_t row = rows_[position];
    const double constant = reaches_[position].constant;
    fixings_.forcings.push_back({row, side});
    for_variables(program_, row, [&](std::size_t j, double coefficient) {
      if (!fixings_.is_free(j)) return;
      const double bound = side * coefficient > 0 ? 0 : 1;
      fixings_.reasons[j] = row;
      fix(j, side == 0 ? std::clamp(-constant / coefficient, 0.0, 1.0) : bound);
    });
  }

  void fix(std::size_t variable, double value) {
    fixings_.values[variable] = value;
    for (std::uint32_t k = starts_[variable]; k < starts_[variable + 1]; ++k) {
      const auto [position, coefficient] = uses_[k];
      Reach& reach = reaches_[position];
      reach.constant += coefficient * value;
      reach.least += coefficient * value - std::min(coefficient, 0.0);
      reach.greatest += coefficient * value - std::max(coefficient, 0.0);
      --reach.free;
      if (side_of(position)) queue_.push_back(position);
    }
  }

  const Program& program_;
  Fixings& fixings_;
  std::vector<std::uint32_t> rows_;
  std::vector<Reach> reaches_;
  std::vector<std::uint32_t> starts_;  ///< Variable j has the uses from starts_[j] to starts_[j + 1].
  std::vector<Use> uses_;
  std::vector<std::uint32_t> queue_;
};

}  // namespace

Fixings propagate(const Program& program, std::span<const Pin> pins) {
  Fixings fixings{std::vector<double>(program.variables), std::vector(program.variables, Fixings::unfixed)};
  for (const auto [variable, value] : pins) {
    if (index(variable) >= program.variables || !(value >= 0 && value <= 1)) {
      throw std::invalid_argument("a pin needs a variable of the program and a value in [0, 1]");
    }
    fixings.values[index(variable)] = value;
    fixings.reasons[index(variable)] = Fixings::pinned;
  }

  std::vector<std::uint32_t> rows;
  bool any_forced = false;
  for (std::uint32_t row = 0; row < program.rows(); ++row) {
    const RowKind kind = kind_of(program, row);
    if (!is_hard(kind)) continue;
    const Reach reach = reach_of(program, fixings, row);
    if (reach.inputs > 0 || (kind == RowKind::inequality && reach.greatest <= 0)) continue;
    rows.push_back(row);
    any_forced = any_forced || forced_side(kind, reach).has_value();
  }
  if (any_forced) Propagation(program, fixings, std::move(rows)).run();
  return fixings;
}

void add_reasons(const Program& program, const Fixings& fixings, std::vector<RowId>& conflict) {
  std::vector<bool> named(program.rows());
  for (const RowId row : conflict) named[index(row)] = true;
  for (std::size_t next = 0; next < conflict.size(); ++next) {
    for_variables(program, index(conflict[next]), [&](std::size_t j, double) {
      const std::uint32_t reason = fixings.reasons[j];
      if (reason >= Fixings::pinned || named[reason]) return;
      named[reason] = true;
      conflict.push_back(RowId{reason});
    });
  }
  std::sort(conflict.begin(), conflict.end());
}

void recover_multipliers(const Program& program, const Fixings& fixings, std::span<const double> tilt,
                         std::span<double> multipliers) {
  if (fixings.forcings.empty()) return;
  std::vector<double> slopes(tilt.begin(), tilt.end());
  slopes.resize(program.variables);
  const auto push = [&](std::size_t row) {
    for_variables(program, row, [&](std::size_t j, double a) { slopes[j] += a * multipliers[row]; });
  };
  for (std::size_t row = 0; row < program.rows(); ++row) push(row);

  // A forcing row bears only on variables that it fixed or that were fixed before it.
  for (auto forcing = fixings.forcings.rbegin(); forcing != fixings.forcings.rend(); ++forcing) {
    double& multiplier = multipliers[forcing->row];
    for_variables(program, forcing->row, [&](std::size_t j, double a) {
      const double balancing = -slopes[j] / a;
      if (fixings.reasons[j] == forcing->row && forcing->side * (balancing - multiplier) >= 0) multiplier = balancing;
    });
    push(forcing->row);
  }
}

}  // namespace deephinge::solve
