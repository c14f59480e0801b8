#include "deephinge/ground/components.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace deephinge::ground {
namespace {

std::span<const AtomId> columns_of(const solve::Program& program, std::size_t row) {
  return std::span(program.columns).subspan(program.starts[row], program.starts[row + 1] - program.starts[row]);
}

/// Sets of variables, each named by its lowest. No parent is higher than its child.
class Forest {
 public:
  explicit Forest(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::uint32_t root(std::uint32_t node) {
    while (parents_[node] != node) {
      parents_[node] = parents_[parents_[node]];
      node = parents_[node];
    }
    return node;
  }

  void unite(std::uint32_t one, std::uint32_t other) {
    one = root(one);
    other = root(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

/// Copies the part's rows. `local` maps columns of the whole to the part's; for inputs it is kNoPart between calls.
void fill_part(const solve::Program& whole, std::vector<std::uint32_t>& local, Part& part) {
  solve::Program& program = part.program;
  program.variables = part.variables.size();
  program.kinds = whole.kinds;
  std::size_t terms = 0;
  for (const RowId row : part.rows) terms += columns_of(whole, index(row)).size();
  program.groups.reserve(part.rows.size());
  program.constants.reserve(part.rows.size());
  program.starts.reserve(part.rows.size() + 1);
  program.columns.reserve(terms);
  program.coefficients.reserve(terms);
  for (const RowId row : part.rows) {
    for (std::size_t term = whole.starts[index(row)]; term < whole.starts[index(row) + 1]; ++term) {
      const AtomId column = whole.columns[term];
      std::uint32_t& number = local[index(column)];
      if (index(column) < whole.variables) {
        if (number >= program.variables || part.variables[number] != column) {
          throw std::invalid_argument("a row and one of its variables are assigned to different parts");
        }
      } else if (number == kNoPart) {
        number = program.variables + program.inputs++;
        part.inputs.push_back(column);
      }
      program.add_term(AtomId{number}, whole.coefficients[term]);
    }
    program.end_row(whole.groups[index(row)], whole.constants[index(row)]);
  }
  for (const AtomId input : part.inputs) local[index(input)] = kNoPart;
}

}  // namespace

Assignment components(const solve::Program& program) {
  Forest forest(program.variables);
  Assignment assignment{.of_variable = std::vector<std::uint32_t>(program.variables),
                        .of_row = std::vector<std::uint32_t>(program.rows(), kNoPart)};
  for (std::size_t row = 0; row < program.rows(); ++row) {
    std::uint32_t& first = assignment.of_row[row];  // Holds a variable until the components have numbers.
    for (const AtomId column : columns_of(program, row)) {
      if (index(column) >= program.variables) continue;
      if (first == kNoPart) {
        first = index(column);
      } else {
        forest.unite(first, index(column));
      }
    }
  }
  for (std::uint32_t variable = 0; variable < program.variables; ++variable) {
    const std::uint32_t root = forest.root(variable);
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
  for (std::uint32_t row = 0; row < program.rows(); ++row) {
    if (Part* part = destination(assignment.of_row[row])) part->rows.push_back(RowId{row});
  }
  for (Part& part : parts) fill_part(program, local, part);
  return parts;
}

}  // namespace deephinge::ground
