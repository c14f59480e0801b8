// Chooses the order in which a join binds its variables, from the relations' statistics.
#pragma once

#include "query.hpp"

namespace deephinge::ground {

/// The atoms to enumerate, outermost first. Each binds at least one variable, and together they bind all plain ones.
Few<std::uint32_t> join_order(const Query& query);

}  // namespace deephinge::ground
