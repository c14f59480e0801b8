// The atoms of one predicate, with statistics for planning and indexes that are built when first needed.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "index.hpp"

namespace deephinge::ground {

/// Rows are the targets, then the symbolic observations, then the other observations.
class Relation {
 public:
  Relation(data::Table table, std::uint32_t targets, std::uint32_t unknowns);

  const data::Table& table() const { return table_; }
  std::uint32_t size() const { return table_.size(); }
  std::uint32_t targets() const { return targets_; }
  /// The targets and the symbolic observations.
  std::uint32_t unknowns() const { return unknowns_; }
  /// The number of atoms that are not observed at 0.
  std::uint32_t nonzero() const { return nonzero_; }
  const Extent& extent(std::size_t position) const { return extents_[position]; }

  /// The index over every position.
  const Index& primary() const { return primary_; }
  /// Safe to call from any thread; takes no lock once the index exists.
  const Index& index(Positions positions) const;

 private:
  struct Node {
    Index index;
    std::unique_ptr<const Node> older;
  };

  const Index* built(Positions positions) const;

  data::Table table_;
  std::uint32_t targets_;
  std::uint32_t unknowns_;
  std::uint32_t nonzero_;
  Few<Extent> extents_;
  Index primary_;
  mutable std::mutex building_;
  mutable std::unique_ptr<const Node> owned_;  ///< Guarded by `building_`.
  mutable std::atomic<const Node*> newest_{nullptr};
};

}  // namespace deephinge::ground
