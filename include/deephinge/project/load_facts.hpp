// The data that a model file lists, as tables.
#pragma once

#include "deephinge/data/facts.hpp"
#include "deephinge/project/config.hpp"

namespace deephinge::project {

/// The observations, targets and truth of a phase, each table's rows in the order in which they are listed. Files are
/// read on all threads; the constants do not depend on their number. A bad row or a repeated truth atom throws
/// InputError; repeated observations and targets are left for grounding to find.
data::Facts load_facts(const Config& config, Phase phase, data::Symbols& symbols, const Warn& warn);

/// Throws InputError, at the places of both rows, if an atom has two.
void require_distinct_truth(const rules::Predicate& predicate, const data::Table& truth, const data::Symbols& symbols,
                            const std::function<Location(std::size_t)>& locate_row);

/// Where a row of one of those tables was written. Reads the files again, so it is only for messages.
Location locate(const Config& config, Phase phase, PredicateId predicate, data::Partition partition, std::size_t row);

}  // namespace deephinge::project
