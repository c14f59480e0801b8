// Sample predictions for the report, each with the images that it was made from.
#pragma once

#include "deephinge/learn/evaluate.hpp"
#include "deephinge/learn/infer.hpp"
#include "deephinge/project/config.hpp"
#include "deephinge/project/html.hpp"

namespace deephinge::project {

struct Samples {
  PredicateId predicate{};
  std::vector<learn::Case> cases;
};

/// For a split without truth: a few of the predictions with the largest values.
Samples unscored_samples(PredicateId predicate, const data::Table& predictions);

/// Collective. A card for each of the root's samples, with images from whichever rank holds its example.
Html sample_cards(const Config& config, const learn::Shard& shard, const learn::Inference& inference,
                  const Samples& samples, mpi::Group& group);

}  // namespace deephinge::project
