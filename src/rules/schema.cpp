#include "deephinge/rules/schema.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "deephinge/base/suggest.hpp"

namespace deephinge::rules {
namespace {

char upper_letter(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

template <class Number>
std::optional<std::string> shortest_spelling(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return {};
  return fmt::format("{}", number + 0);  // Adding zero turns −0 into 0.
}

}  // namespace

std::string Predicate::upper_name() const {
  std::string upper = name;
  std::transform(upper.begin(), upper.end(), upper.begin(), upper_letter);
  return upper;
}

std::optional<PredicateId> Schema::find(std::string_view name) const {
  for (std::size_t i = 0; i < predicates.size(); ++i) {
    if (std::ranges::equal(predicates[i].name, name, {}, upper_letter, upper_letter)) {
      return static_cast<PredicateId>(i);
    }
  }
  return {};
}

std::string Schema::suggest(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const auto& predicate : predicates) names.push_back(predicate.name);
  return did_you_mean(name, names);
}

std::optional<std::string> canonical_constant(std::string_view text, ArgumentType type) {
  if (type == ArgumentType::text) return std::string(text);
  return type == ArgumentType::integer ? shortest_spelling<std::int64_t>(text) : shortest_spelling<double>(text);
}

const char* describe(ArgumentType type) {
  if (type == ArgumentType::text) return "a string";
  return type == ArgumentType::integer ? "an integer" : "a real number";
}

}  // namespace deephinge::rules
