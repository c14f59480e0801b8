// Divides a split's facts into independent examples, so that each rank of a later run can read its own alone.
#pragma once

#include <span>
#include <vector>

#include "deephinge/data/source.hpp"
#include "deephinge/ground/ground.hpp"

namespace deephinge::learn {

struct FoundExamples {
  data::Facts shared;
  data::Examples examples;
  std::vector<float> costs;  ///< Each example's targets and ground rules.
};

/// Only a shared target makes two examples one. Each gets its targets, entities and truth, and the observations of
/// every predicate that has an argument whose constants no two examples share. No fact is lost or stored twice.
FoundExamples find_examples(data::Source& source, data::Split split, const rules::Schema& schema,
                            std::span<const rules::Rule> rules, const ground::Options& options, const Warn& warn);

}  // namespace deephinge::learn
