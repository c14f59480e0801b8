// Which entities a deep predicate has in a phase.
#pragma once

#include <functional>

#include "deephinge/data/feature_files.hpp"
#include "deephinge/project/config.hpp"

namespace deephinge::project {

struct EntitySearch {
  const Config& config;
  Phase phase;
  PredicateId predicate;
  const data::Facts& facts;
  const data::EntityFeatures* features;  ///< Null if the phase has none.
  const data::Symbols& symbols;
  std::function<Location(std::size_t)> locate_target;
  const Warn& warn;
};

/// The entities partition, in the features' order. They are those of the predicate's targets, which must each have all
/// classes and features. Without targets, they are those with features that have truth or that a rule joins with a fact
/// of the phase; where no rule joins them with anything, all.
data::Table find_entities(const EntitySearch& search);

}  // namespace deephinge::project
