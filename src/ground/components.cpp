#include "deephinge/ground/components.hpp"

#include <algorithm>
#include <stdexcept>

#include "deephinge/base/disjoint_sets.hpp"

namespace deephinge::ground {
namespace {

/// Copies rows to their parts in one pass, with the columns of the whole. Filling part after part would fetch each
/// cache line of interleaved rows many times.
void deal_rows(const solve::Program& whole, std::span<const std::uint32_t> of_row,
               std::span<Part* const> destinations) {
  std::vector<std::pair<std::size_t, std::size_t>> sizes(destinations.size());
  for (std::size_t row = 0; row < whole.rows(); ++row) {
    if (of_row[row] == kNoPart) continue;
    auto& [rows, terms] = sizes.at(of_row[row]);
    ++rows;
    terms += whole.columns_of(row).size();
  }
  for (std::size_t part = 0; part < sizes.size(); ++part) {
    if (destinations[part] == nullptr) continue;
    const auto [rows, terms] = sizes[part];
    solve::Program& program = destinations[part]->program;
    destinations[part]->rows.reserve(rows);
    program.groups.reserve(rows);
    program.constants.reserve(rows);
    program.starts.reserve(rows + 1);
    program.columns.reserve(terms);
    program.coefficients.reserve(terms);
  }
  for (std::uint32_t row = 0; row < whole.rows(); ++row) {
    Part* part = of_row[row] == kNoPart ? nullptr : destinations[of_row[row]];
    if (part == nullptr) continue;
    part->rows.push_back(RowId{row});
    for (std::size_t term = whole.starts[row]; term < whole.starts[row + 1]; ++term) {
      part->program.add_term(whole.columns[term], whole.coefficients[term]);
    }
    part->program.end_row(whole.groups[row], whole.constants[row]);
  }
}

/// `local` maps columns of the whole to the part's; for inputs it is kNoPart between calls.
void renumber_columns(const solve::Program& whole, std::vector<std::uint32_t>& local, Part& part) {
  solve::Program& program = part.program;
  program.variables = part.variables.size();
  program.kinds = whole.kinds;
  for (AtomId& column : program.columns) {
    std::uint32_t& number = local[index(column)];
    if (index(column) < whole.variables) {
      if (number >= program.variables || part.variables[number] != column) {
        throw std::invalid_argument("a row and one of its variables are assigned to different parts");
      }
    } else if (number == kNoPart) {
      number = program.variables + program.inputs++;
      part.inputs.push_back(column);
    }
    column = AtomId{number};
  }
  for (const AtomId input : part.inputs) local[index(input)] = kNoPart;
}

}  // namespace

Assignment components(const solve::Program& program) {
  DisjointSets sets(program.variables);
  Assignment assignment{.of_variable = std::vector<std::uint32_t>(program.variables),
                        .of_row = std::vector<std::uint32_t>(program.rows(), kNoPart)};
  for (std::size_t row = 0; row < program.rows(); ++row) {
    std::uint32_t& first = assignment.of_row[row];  // Holds a variable until the components have numbers.
    for (const AtomId column : program.columns_of(row)) {
      if (index(column) >= program.variables) continue;
      if (first == kNoPart) {
        first = index(column);
      } else {
        sets.join(first, index(column));
      }
    }
  }
  for (std::uint32_t variable = 0; variable < program.variables; ++variable) {
    const std::uint32_t root = sets.find(variable);
    assignment.of_variable[variable] = root == variable ? assignment.count++ : assignment.of_variable[root];
  }
  for (std::uint32_t& part : assignment.of_row) {
    if (part != kNoPart) part = assignment.of_variable[part];
  }
  return assignment;
}

std::vector<Part> extract(const solve::Program& program, const Assignment& assignment,
                          std::span<const std::uint32_t> wanted) {
  std::vector<Part> parts(wanted.size());
  std::vector<Part*> destinations(assignment.count);
  for (std::size_t i = 0; i < wanted.size(); ++i) destinations.at(wanted[i]) = &parts[i];
  const auto destination = [&](std::uint32_t part) { return part == kNoPart ? nullptr : destinations.at(part); };

  std::vector<std::uint32_t> local(std::size_t{program.variables} + program.inputs, kNoPart);
  for (std::uint32_t variable = 0; variable < program.variables; ++variable) {
    if (Part* part = destination(assignment.of_variable[variable])) {
      local[variable] = part->variables.size();
      part->variables.push_back(AtomId{variable});
    }
  }
  deal_rows(program, assignment.of_row, destinations);
  for (Part& part : parts) renumber_columns(program, local, part);
  return parts;
}

}  // namespace deephinge::ground
