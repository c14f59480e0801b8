// A model's training examples, grounded once, whose loss a user's own loop asks for batch by batch.
#pragma once

#include "model.hpp"

namespace deephinge::python {

/// It works on this rank alone. All its functions are called with the GIL.
class Objective {
 public:
  Objective(const Model& model, const Call& call);

  std::size_t size() const { return shard_->examples.size(); }
  const learn::TrainingSettings& settings() const { return project_->settings(project::Phase::learn).training; }

  /// For each deep predicate by name, the table of its entities in these examples, and their features.
  nb::dict entities(const Array<std::uint32_t>& examples) const;

  /// The loss, its gradient in the weights, and its gradient in `deep`, which has an array for each of those.
  nb::object loss(const Array<std::uint32_t>& examples, const std::vector<double>& weights,
                  const std::vector<Array<double>>& deep) const;

 private:
  std::vector<PredicateId> deep_predicates() const;

  Session session_;
  std::optional<project::Project> project_;
  std::optional<learn::Shard> shard_;
};

}  // namespace deephinge::python
