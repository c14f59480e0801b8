// Runs a plan: visits the substitutions of a rule's variables one at a time, storing no intermediate result.
#pragma once

#include "deephinge/base/random.hpp"
#include "plan.hpp"

namespace deephinge::ground {

/// One of `parts` consecutive pieces of a join. For any number of parts, the pieces in order are the whole in order.
struct Slice {
  std::uint64_t part = 0;
  std::uint64_t parts = 1;
};

class Join {
 public:
  /// The plan must outlive the join.
  explicit Join(const Plan& plan, Slice slice = {});

  /// Moves to the next substitution, if there is one.
  bool next();

  /// Unbiased estimates from one random path through the loops (Knuth, 1975).
  struct Sample {
    double candidates = 0;     ///< Over all loops.
    double substitutions = 0;  ///< If this is not 0, the path's substitution is now the current one.
  };
  /// Not to be mixed with next().
  Sample sample(Random& random);

  /// The slots of summed variables are free for the caller's use.
  Values& values() { return values_; }
  bool misses_target() const { return missing_; }
  /// The atom's row, or kAbsent. For a summed atom, its first row.
  const std::uint32_t& match(std::size_t atom) const { return matches_[atom]; }

 private:
  /// What the atoms matched so far say about the row.
  struct Verdict {
    double slack = 1;      ///< The most by which a clause can still be violated.
    bool target = false;   ///< Whether some atom is, or may be, a target.
    bool missing = false;  ///< Whether some atom should be a target and is not listed.
  };

  struct Loop {
    const Source* source = nullptr;
    const std::uint32_t* rows = nullptr;  ///< Null for all of a relation's rows.
    std::uint32_t at = 0;
    std::uint32_t end = 0;
    Slice inner;      ///< Of the loops inside this one.
    Verdict verdict;  ///< Of the loops outside it.
    Screen screen;

    std::uint32_t row(std::uint32_t candidate) const { return rows != nullptr ? rows[candidate] : candidate; }
  };

  void open(std::size_t depth, const Verdict& verdict);
  void restrict(std::size_t depth, Slice slice);
  bool advance(Loop& loop) const;
  bool bind(const Source& source, std::uint32_t row);
  bool admit(const Pattern& pattern, std::uint32_t row, Verdict& verdict) const;
  bool accept(const Step& step, const Source& source, std::uint32_t row, Verdict& verdict);

  const Plan* plan_;
  Values values_;
  absl::InlinedVector<std::uint32_t, 8> matches_;
  absl::InlinedVector<Loop, 5> loops_;
  std::size_t depth_ = 0;
  bool missing_ = false;
};

}  // namespace deephinge::ground
