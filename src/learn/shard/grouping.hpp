// Finds the independent examples of a whole split's program.
#pragma once

#include <span>
#include <vector>

#include "deephinge/ground/components.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::learn {

/// What is known before the program is looked at.
struct Declared {
  std::uint32_t examples = 0;
  std::vector<std::uint32_t> of_variable;  ///< Empty, or each variable's example; kNoPart for a shared one.
  std::vector<std::uint32_t> of_entity;    ///< Each entity's example, or kNoPart.
  std::vector<std::uint32_t> entity_of_input;
};

struct Grouping {
  ground::Assignment parts;           ///< A row that spans examples is in kNoPart.
  std::vector<std::uint32_t> homes;   ///< For each entity, the one example that reports it and holds its truth.
  std::vector<std::uint32_t> counts;  ///< For each part, the independent examples in it.
  std::vector<float> costs;
};

/// Which independent examples may be bundled into parts of a useful size.
enum class Bundling {
  none,
  feasible,  ///< Those without entities or hard rules, which training can never have to leave out.
  all,       ///< Those without entities.
};

/// Only a shared target makes two examples one. Throws InputError if a rule joins the targets of declared examples.
Grouping group_examples(const solve::Program& program, const Declared& declared, std::span<const rules::Rule> rules,
                        Bundling bundling);

}  // namespace deephinge::learn
