// Distinct types for distinct indices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace deephinge {

enum class PredicateId : std::uint32_t {};  ///< A position in the schema.
enum class RuleId : std::uint32_t {};       ///< A position in the list of rules, and of weights.
enum class RowId : std::uint32_t {};        ///< A row of a program: one ground rule.
enum class AtomId : std::uint32_t {};       ///< A column of a program: one ground atom.

template <class Id>
requires std::is_enum_v<Id>
constexpr std::size_t index(Id id) { return static_cast<std::size_t>(id); }

}  // namespace deephinge
