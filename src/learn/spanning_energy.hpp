// The energy of the rows that span examples, from the deep atoms of a batch.
#pragma once

#include "deephinge/learn/losses.hpp"
#include "exact_sums.hpp"

namespace deephinge::learn {

/// A batch holds a share of each row, by the mass of its coefficients. The row's sum is estimated from that share, and
/// the batch bears that share of its cost. For a row that is wholly in the batch, both are exact.
class SpanningEnergy {
 public:
  explicit SpanningEnergy(const Shard& shard) : shard_(&shard) {}

  /// Forgets the examples added so far.
  void clear() { digits_.assign(2 * shard_->spanning.rows.size() * ExactSums::kDigits, 0); }
  void add(const Example& example, std::span<const double> inputs);

  /// Collective. The rows' energy and potentials, times `factor`.
  Gradient total(std::span<const double> weights, double factor, mpi::Group& group);

  /// Adds the derivative of that total by an example's inputs.
  void add_gradient(const Example& example, std::span<double> input_gradient) const;

 private:
  const Shard* shard_;
  std::vector<std::int64_t> digits_;  ///< For each row, the exact sums of b·g and of |b|.
  std::vector<double> multipliers_;
};

}  // namespace deephinge::learn
