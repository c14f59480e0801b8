// The condition on a summed variable, bound to a database.
#pragma once

#include "query.hpp"

namespace deephinge::ground {

class Filter {
 public:
  /// All of the rule's filters on this variable; without any, everything passes. Throws InputError if one uses an open
  /// predicate.
  Filter(Query& query, std::uint32_t variable);

  bool empty() const { return root_.operands.empty(); }
  bool passes(const Query& query, const Values& values) const { return holds(root_, query, values); }

  /// Builds the indexes for suggest().
  void prepare_suggestions() { prepare(root_); }

  /// A filter that needs an atom to be true passes only the constants that this atom lists. If those are fewer than
  /// `limit`, puts them in `constants`, sorted, and returns true. They must still be tested.
  bool suggest(const Values& values, std::size_t limit, std::vector<Constant>& constants) const;

 private:
  struct Node {
    rules::Condition::Kind kind = rules::Condition::Kind::all;
    bool negated = false;
    Pattern atom;
    Test test;
    std::vector<Node> operands;
    const Index* guide = nullptr;  ///< Over the atom's positions that do not hold the variable.
    std::size_t position = 0;      ///< One that does.
  };

  static Node compile(Query& query, const rules::Condition& condition);
  static bool holds(const Node& node, const Query& query, const Values& values);
  /// How many constants collect() would give; infinite if the node cannot list them.
  static double reach(const Node& node, const Values& values);
  static void collect(const Node& node, const Values& values, std::vector<Constant>& constants);
  void prepare(Node& node) const;

  std::uint32_t variable_;
  Node root_;
};

/// Sorts, and removes repeats.
void sort_distinct(std::vector<Constant>& constants);

}  // namespace deephinge::ground
