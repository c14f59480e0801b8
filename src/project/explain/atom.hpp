// The atom that a user names.
#pragma once

#include <string>
#include <vector>

#include "deephinge/data/facts.hpp"

namespace deephinge::project {

struct NamedAtom {
  PredicateId predicate{};
  std::vector<std::string> arguments;  ///< In their canonical spelling.

  /// Empty if the data has never used one of the arguments.
  std::vector<data::Constant> constants(const data::Symbols& symbols) const;
  std::string text(const rules::Schema& schema) const;
};

/// Reads `Name('a', "b", c)`. Throws InputError.
NamedAtom parse_atom(std::string_view text, const rules::Schema& schema);

/// Of the atoms that it is shown, keeps the one that is spelt most like the wanted one.
class NearestAtom {
 public:
  NearestAtom(const NamedAtom& wanted, const data::Symbols& symbols) : wanted_(wanted), symbols_(symbols) {}

  void consider(std::span<const data::Constant> arguments);
  /// The end of a message.
  std::string suggestion(const rules::Schema& schema) const;

 private:
  const NamedAtom& wanted_;
  const data::Symbols& symbols_;
  std::vector<data::Constant> best_;
  double best_likeness_ = -1;
};

}  // namespace deephinge::project
