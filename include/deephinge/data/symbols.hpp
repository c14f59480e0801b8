// Constants as 32-bit numbers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <bit>
#include <cstdint>
#include <cstring>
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
  /// Inline, because data files call it for every cell.
  static std::optional<Constant> as_number(std::string_view text) {
    if (text.empty() || text.size() > 10 || (text[0] == '0' && text.size() > 1)) return {};
    if (text.size() >= 4 && text.size() <= 8) return digits_at_once(text);
    std::int64_t number = 0;
    for (const char digit : text) {
      if (digit < '0' || digit > '9') return {};
      number = 10 * number + (digit - '0');
    }
    if (number > INT32_MAX) return {};
    return static_cast<Constant>(number);
  }

  Constant intern(std::string_view text);
  std::optional<Constant> find(std::string_view text) const;

  std::string text(Constant constant) const;
  void append_text(Constant constant, std::string& out) const;

  /// Strict order: numbers by value, texts by their bytes.
  bool before(Constant left, Constant right, rules::ArgumentType type) const;

  const std::deque<std::string>& table() const { return table_; }

 private:
  /// Four to eight digits as the bytes of one word. A loop would mispredict its end wherever lengths vary.
  static std::optional<Constant> digits_at_once(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::memcpy(&first, text.data(), 4);
    std::memcpy(&last, text.data() + text.size() - 4, 4);
    const std::uint64_t letters = first | std::uint64_t{last} << 8 * (text.size() - 4);
    std::uint64_t digits = (letters ^ '0' * kEachByte) << 8 * (8 - text.size());
    if (((digits | (digits + 6 * kEachByte)) & 0xF0 * kEachByte) != 0) return {};
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return static_cast<Constant>((digits * 10000 + (digits >> 32)) & 0xFFFFFFFF);
  }

  std::deque<std::string> table_;
  absl::flat_hash_map<absl::string_view, Constant> constants_;  ///< Keys point into the table.
};

}  // namespace deephinge::data
