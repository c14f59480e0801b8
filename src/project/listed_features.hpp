// The features that a model file lists.
#pragma once

#include "deephinge/project/given_data.hpp"

namespace deephinge::project {

/// Reads the listed features of each split and predicate that has no given ones, each file once, and checks all.
/// With `only`, another phase's are read just to size the network of a predicate that has none in that one.
void add_listed_features(const Config& config, std::optional<Phase> only, GivenData& given, const Warn& warn);

}  // namespace deephinge::project
