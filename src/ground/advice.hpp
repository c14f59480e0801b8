// The convex rule to write in place of one with a negative weight.
#pragma once

#include <string>

#include "deephinge/rules/rule.hpp"

namespace deephinge::ground {

/// A rule with a positive weight that pushes the same atoms the other way, as a line of a rule file.
std::string opposite_rule(const rules::Rule& rule, const rules::Schema& schema);

}  // namespace deephinge::ground
