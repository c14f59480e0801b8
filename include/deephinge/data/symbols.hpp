// Constants as 32-bit numbers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "deephinge/rules/schema.hpp"

namespace deephinge::data {

/// A text that spells a number from 0 to 2^31 − 1 in plain decimal is that number, whatever its argument's type, and
/// needs no table. Any other text is −1 − its position in the table of symbols.
enum class Constant : std::int32_t {};

class Symbols {
 public:
  Symbols() = default;
  Symbols(const Symbols& other);
  Symbols(Symbols&&) = default;
  Symbols& operator=(Symbols other) noexcept;
  ~Symbols() = default;

  /// The constant of a text that needs no table, if it is one.
  static std::optional<Constant> as_number(std::string_view text);

  Constant intern(std::string_view text);
  std::optional<Constant> find(std::string_view text) const;

  std::string text(Constant constant) const;
  void append_text(Constant constant, std::string& out) const;

  /// Strict order: numbers by value, texts by their bytes.
  bool before(Constant left, Constant right, rules::ArgumentType type) const;

  const std::deque<std::string>& table() const { return table_; }

 private:
  std::deque<std::string> table_;
  absl::flat_hash_map<absl::string_view, Constant> constants_;  ///< Keys point into the table.
};

}  // namespace deephinge::data
