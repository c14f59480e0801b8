// Which argument positions the rules join, and the proof from them that no rule joins two examples.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>
#include <vector>

#include "deephinge/data/facts.hpp"
#include "deephinge/rules/rule.hpp"

namespace deephinge::learn {

/// A domain is a set of argument positions that variables connect. The same constant in two domains, such as image 3
/// and digit 3, never meets itself.
class Domains {
 public:
  Domains(const rules::Schema& schema, std::span<const rules::Rule> rules, const data::Symbols& symbols,
          const data::Facts& shared);

  /// Domains are numbered below this, with gaps.
  std::size_t size() const { return domain_.size(); }
  std::size_t of(PredicateId predicate, std::size_t position) const {
    return domain_[first_position_[index(predicate)] + position];
  }

  /// Whether the constant means something beyond one example, so that it cannot be renamed: the rules or the shared
  /// facts name it, it is a class, or the rules compare its domain by order.
  bool fixed(std::size_t domain, data::Constant constant) const {
    return ordered_[domain] || fixed_[domain].contains(constant);
  }

 private:
  std::vector<std::size_t> first_position_;
  std::vector<std::size_t> domain_;
  std::vector<bool> ordered_;
  std::vector<absl::flat_hash_set<data::Constant>> fixed_;
};

/// Where a split keeps its facts.
struct Ownership {
  std::vector<bool> own;             ///< For each predicate, whether examples have atoms of it.
  std::vector<bool> private_domain;  ///< For each domain, whether each of its constants is in one example at most.
};

/// Whether grounding each example alone gives all of a rule's rows. True if its atoms that belong to examples are
/// connected by variables of private domains; false means only that this is not proved.
bool keeps_examples_apart(const rules::Rule& rule, const rules::Schema& schema, const Domains& domains,
                          const Ownership& ownership);

/// The atoms of a rule's filters.
std::vector<const rules::Atom*> filter_atoms(const rules::Rule& rule);

}  // namespace deephinge::learn
