// An example without its names and values, so that examples of one shape are grounded once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "deephinge/base/hash.hpp"
#include "deephinge/data/source.hpp"
#include "deephinge/ground/database.hpp"
#include "domains.hpp"

namespace deephinge::learn {

/// What is particular to one example.
struct Particulars {
  Digest structure;  ///< Of its canonical observations, targets and entities.
  Digest labelling;  ///< Of those and its canonical truth.
  std::vector<data::Constant> names;
  std::vector<double> observations;
  std::vector<std::uint32_t> feature_rows;
  std::vector<std::pair<std::uint32_t, data::Constant>> constants;  ///< Each one that it uses, after its domain.
};

/// An example's facts with placeholders for the constants that are not fixed, numbered in order of appearance.
struct CanonicalFacts {
  data::Facts facts;
  ground::Symbolic symbolic;
};

/// Holds scratch space, so each thread needs its own.
class Canonicaliser {
 public:
  Canonicaliser(const rules::Schema& schema, std::span<const rules::Rule> rules, const Domains& domains,
                std::int64_t first_placeholder);

  /// The result lasts until the next call.
  const CanonicalFacts& run(const data::Examples& examples, std::size_t example, Particulars& particulars);

 private:
  data::Constant rename(std::uint32_t domain, data::Constant constant, Particulars& particulars);
  void convert_values(std::size_t slot, Particulars& particulars);
  Digest digest_of(bool truth, const Digest& earlier);

  const Domains* domains_;
  std::int64_t first_placeholder_;
  std::vector<bool> decisive_;  ///< For each predicate, whether a value of 0 or 1 can change which rows there are.
  CanonicalFacts result_;
  absl::flat_hash_map<std::uint64_t, data::Constant> renamed_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace deephinge::learn
