// The predicates of a model: their names, argument types and kinds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "deephinge/base/error.hpp"
#include "deephinge/base/ids.hpp"

namespace deephinge::rules {

inline constexpr std::size_t kMaxArity = 63;

/// How an argument's constants are spelt and ordered.
enum class ArgumentType { text, integer, real };

struct Predicate {
  std::string name;  ///< As declared. Names ignore case.
  std::vector<ArgumentType> types;
  /// For a deep predicate, the number of classes, which its last argument counts from 0; otherwise 0.
  std::size_t classes = 0;
  bool force_open = false;  ///< Open even where it lists no targets.

  std::size_t arity() const { return types.size(); }
  bool deep() const { return classes > 0; }
  std::string upper_name() const;
};

struct Schema {
  std::vector<Predicate> predicates;

  std::size_t size() const { return predicates.size(); }
  const Predicate& operator[](PredicateId id) const { return predicates[index(id)]; }
  std::vector<PredicateId> ids() const {
    std::vector<PredicateId> all(size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<PredicateId>(i);
    return all;
  }
  std::optional<PredicateId> find(std::string_view name) const;
  /// The end of a message about an unknown name: the nearest declared one, if any is near.
  std::string suggest(std::string_view name) const;
};

/// The one spelling of a constant of this type ("07" is the integer "7"), or nothing if it is not of the type.
std::optional<std::string> canonical_constant(std::string_view text, ArgumentType type);

/// For messages: "an integer".
const char* describe(ArgumentType type);

}  // namespace deephinge::rules
