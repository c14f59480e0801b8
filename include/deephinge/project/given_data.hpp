// Data that a program holds in memory, as a source for a project.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "deephinge/data/feature_files.hpp"
#include "deephinge/data/source.hpp"
#include "deephinge/project/config.hpp"

namespace deephinge::project {

struct GivenSplit {
  /// Observations, targets and truth, laid out by the config's schema. They come before the listed ones. As in files,
  /// a deep predicate has targets or none, and its entities are worked out from them.
  std::optional<data::Facts> facts;
  /// Of deep predicates, in place of any listed features. Splits and predicates may share them.
  std::map<PredicateId, std::shared_ptr<const data::EntityFeatures>> features;
};

struct GivenData {
  data::Symbols symbols;  ///< Of all the facts and ids, each in its canonical spelling.
  std::array<GivenSplit, data::kSplits.size()> splits;

  GivenSplit& operator[](data::Split split) { return splits[index(split)]; }
};

/// What the config lists, and the given data on top. It has the train split, those whose phases run, and those with
/// given facts. Messages place a given row as "observations of Knows, row 41", counting from 0. The config must
/// outlive the source. With `only`, no other phase's files need exist, and no other split may be asked for.
std::unique_ptr<data::Source> listed_data(const Config& config, const Warn& warn, GivenData given = {},
                                          std::optional<Phase> only = {});

}  // namespace deephinge::project
