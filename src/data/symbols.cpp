#include "deephinge/data/symbols.hpp"

#include <fmt/format.h>

#include <charconv>

namespace deephinge::data {
namespace {

template <class Number>
Number parse_number(const std::string& text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

Symbols::Symbols(const Symbols& other) {
  for (const auto& text : other.table_) intern(text);
}

Symbols& Symbols::operator=(Symbols other) noexcept {
  table_.swap(other.table_);
  constants_.swap(other.constants_);
  return *this;
}

Constant Symbols::intern(std::string_view text) {
  if (const auto known = find(text)) return *known;
  // Left to itself, the map would grow by visiting the texts in random order, with a cache miss for each.
  if (constants_.size() >= constants_.capacity() * 7 / 8) {
    constants_.clear();
    constants_.reserve(2 * table_.size());
    for (std::int32_t number = 0; const auto& known : table_) constants_.emplace(known, Constant{--number});
  }
  const Constant constant{-1 - static_cast<std::int32_t>(table_.size())};
  constants_.emplace(table_.emplace_back(text), constant);
  return constant;
}

std::optional<Constant> Symbols::find(std::string_view text) const {
  if (const auto number = as_number(text)) return number;
  const auto found = constants_.find(absl::string_view(text.data(), text.size()));
  if (found == constants_.end()) return {};
  return found->second;
}

std::string Symbols::text(Constant constant) const {
  std::string out;
  append_text(constant, out);
  return out;
}

void Symbols::append_text(Constant constant, std::string& out) const {
  const auto number = static_cast<std::int32_t>(constant);
  if (number < 0) {
    out += table_[-1 - number];
  } else {
    const fmt::format_int digits(number);
    out.append(digits.data(), digits.size());
  }
}

bool Symbols::before(Constant left, Constant right, rules::ArgumentType type) const {
  if (left == right) return false;
  if (type == rules::ArgumentType::text) return text(left) < text(right);
  if (left >= Constant{0} && right >= Constant{0}) return left < right;
  if (type == rules::ArgumentType::real) return parse_number<double>(text(left)) < parse_number<double>(text(right));
  return parse_number<std::int64_t>(text(left)) < parse_number<std::int64_t>(text(right));
}

}  // namespace deephinge::data
