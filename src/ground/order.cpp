#include "order.hpp"

#include <algorithm>

namespace deephinge::ground {
namespace {

/// How many of the smallest relations are tried as the outermost.
constexpr std::size_t kMaxStarts = 12;

/// A join order as it grows, with its cost under the assumption that arguments are independent.
class Draft {
 public:
  explicit Draft(const Query& query) : query_(&query), domains_(query.values.size()) {
    for (std::uint32_t slot = 0; slot < domains_.size(); ++slot) domains_[slot] = query.is_constant(slot) ? 1 : 0;
    for (std::uint32_t atom = 0; atom < query.atoms.size(); ++atom) {
      if (!query.atoms[atom].optional && !guess(atom).bound) waiting_.push_back(atom);
    }
  }

  const auto& waiting() const { return waiting_; }
  const Few<std::uint32_t>& order() const { return order_; }
  double cost() const { return cost_; }

  /// Enumerates this atom, then always the one with the fewest matches.
  void complete(std::uint32_t atom) {
    for (std::optional next = atom; next;) next = extend(*next);
  }

 private:
  struct Guess {
    double matches;  ///< For each substitution so far.
    bool bound;      ///< Whether the atom has no variable left to bind.
  };

  Guess guess(std::uint32_t atom) const {
    const Pattern& pattern = query_->atoms[atom];
    const double size = query_->linear != nullptr ? pattern.index->keys() : pattern.relation->nonzero();
    double keys = 1;
    bool bound = true;
    for (std::size_t position = 0; position < pattern.slots.size(); ++position) {
      if (pattern.summed & position_bit(position)) continue;
      const std::uint32_t domain = domains_[pattern.slots[position]];
      if (domain == 0) bound = false;
      if (domain != 0) keys *= std::max(domain, pattern.relation->extent(position).distinct);
    }
    return {size / keys, bound};
  }

  /// Returns the best atom to enumerate next.
  std::optional<std::uint32_t> extend(std::uint32_t atom) {
    const Pattern& pattern = query_->atoms[atom];
    const double matches = guess(atom).matches;
    cost_ += rows_ * (1 + matches);
    rows_ *= matches;
    order_.push_back(atom);
    for (std::size_t position = 0; position < pattern.slots.size(); ++position) {
      std::uint32_t& domain = domains_[pattern.slots[position]];
      const std::uint32_t distinct = pattern.relation->extent(position).distinct;
      domain = domain == 0 ? distinct : std::min(domain, distinct);
    }
    std::optional<std::uint32_t> best;
    double fewest = 0;
    std::size_t kept = 0;
    for (const std::uint32_t other : waiting_) {
      if (other == atom) continue;
      const Guess next = guess(other);
      if (next.bound) {
        cost_ += rows_;
        rows_ *= std::min(1.0, next.matches);
        continue;
      }
      waiting_[kept++] = other;
      if (!best || next.matches < fewest) std::tie(best, fewest) = std::pair(other, next.matches);
    }
    waiting_.resize(kept);
    return best;
  }

  const Query* query_;
  absl::InlinedVector<std::uint32_t, 12> domains_;  ///< For each slot, how many constants it takes; 0 until bound.
  absl::InlinedVector<std::uint32_t, 8> waiting_;
  Few<std::uint32_t> order_;
  double rows_ = 1;
  double cost_ = 0;
};

}  // namespace

Few<std::uint32_t> join_order(const Query& query) {
  const Draft empty(query);
  auto starts = empty.waiting();
  std::ranges::sort(starts, {}, [&](std::uint32_t atom) { return std::pair(query.atoms[atom].index->keys(), atom); });
  starts.resize(std::min(starts.size(), kMaxStarts));
  Few<std::uint32_t> best;
  double lowest = 0;
  for (const std::uint32_t start : starts) {
    Draft draft = empty;
    draft.complete(start);
    if (!best.empty() && !(draft.cost() < lowest)) continue;
    best = draft.order();
    lowest = draft.cost();
  }
  return best;
}

}  // namespace deephinge::ground
