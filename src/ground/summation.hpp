// A summed atom: which rows it adds up under a substitution, and how many terms that counts as.
#pragma once

#include "filter.hpp"

namespace deephinge::ground {

class Summation {
 public:
  /// What one thread needs to expand one sum, and the result.
  struct Expansion {
    std::span<const std::uint32_t> rows;  ///< The atoms that exist and pass the filters.
    double count = 0;                     ///< |V|, for each of the atom's summed variables.
    std::vector<std::uint32_t> kept;
    std::vector<Constant> suggested;
  };

  Summation(Query& query, std::uint32_t atom);

  std::uint32_t atom() const { return atom_; }
  /// Whether a coefficient depends on the size of this sum.
  bool counted() const { return counted_; }
  /// Overwrites the summed variables' slots in `values`, and their entries in `cardinalities`.
  void expand(const Query& query, Values& values, Expansion& expansion, std::span<double> cardinalities) const;

 private:
  struct Variable {
    std::uint32_t position;
    std::uint32_t slot;
    Filter filter;
    const Index* narrowed = nullptr;   ///< Over the plain positions and this one, if the filter is worth following.
    std::vector<Constant> candidates;  ///< Sorted. Only where absent atoms are counted.
  };

  void find_candidates(const Query& query);
  bool follow_filter(const Pattern& pattern, Values& values, Expansion& expansion) const;
  double count_candidates(const Query& query, Values& values, std::vector<Constant>& suggested) const;

  std::uint32_t atom_;
  std::vector<Variable> variables_;
  bool filtered_ = false;
  bool counted_ = false;
  bool counts_absent_ = false;  ///< A closed predicate's absent atoms are terms too, and here their number matters.
};

}  // namespace deephinge::ground
