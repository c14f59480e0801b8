// A short way for a preparer to write down facts about whole numbers.
#pragma once

#include <array>

#include "deephinge/data/facts.hpp"

namespace deephinge::datasets {

/// Adds a predicate of integer arguments, which is deep if it has classes.
inline PredicateId declare(rules::Schema& schema, std::string name, std::size_t arity, std::size_t classes = 0) {
  schema.predicates.push_back({std::move(name), std::vector(arity, rules::ArgumentType::integer), classes});
  return static_cast<PredicateId>(schema.size() - 1);
}

class FactList {
 public:
  explicit FactList(data::Facts& facts) : facts_(&facts) {}

  template <class... Numbers>
  void observe(PredicateId predicate, double value, Numbers... arguments) const {
    add(predicate, data::Partition::observations, value, arguments...);
  }
  template <class... Numbers>
  void target(PredicateId predicate, Numbers... arguments) const {
    add(predicate, data::Partition::targets, 1, arguments...);
  }
  template <class... Numbers>
  void truth(PredicateId predicate, bool holds, Numbers... arguments) const {
    add(predicate, data::Partition::truth, holds ? 1 : 0, arguments...);
  }
  template <class... Numbers>
  void entity(PredicateId predicate, std::size_t feature_row, Numbers... arguments) const {
    add(predicate, data::Partition::entities, static_cast<double>(feature_row), arguments...);
  }

 private:
  template <class... Numbers>
  void add(PredicateId predicate, data::Partition partition, double value, Numbers... arguments) const {
    facts_->at(predicate, partition).add(std::array{static_cast<data::Constant>(arguments)...}, value);
  }

  data::Facts* facts_;
};

}  // namespace deephinge::datasets
