#include "deephinge/base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

namespace deephinge {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void append_java_float(double number, std::string& out) {
  const float value = static_cast<float>(number) + 0.0F;
  if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const float size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-3F && size < 1e7F);
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> buffer{};
  const std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, form).ptr);
  const auto digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (!plain) out.append(size < 1 ? "E-" : "E").append(text.substr(text.find_first_not_of('0', digits.size() + 2)));
}

}  // namespace deephinge
