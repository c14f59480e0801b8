#include "deephinge/rules/places.hpp"

#include <algorithm>
#include <utility>

namespace deephinge::rules {
namespace {

constexpr std::size_t kShownBytes = 100;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }
bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }
std::ptrdiff_t count_characters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string_view first_shown(std::string_view text) {
  std::size_t size = std::min(text.size(), kShownBytes);
  while (size > 0 && size < text.size() && !starts_character(text[size])) --size;
  return text.substr(0, size);
}

std::string_view last_shown(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), kShownBytes));
  while (!text.empty() && !starts_character(text.front())) text.remove_prefix(1);
  return text;
}

}  // namespace

void Excerpt::fail(std::string_view message) const {
  std::string_view before = text.substr(0, offset);
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  const std::string_view after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  std::string line = fmt::format("{}{}", before.size() > kShownBytes ? "..." : "", last_shown(before));
  const auto indent = count_characters(line);
  line += fmt::format("{}{}", first_shown(after), after.size() > kShownBytes ? "..." : "");
  std::replace_if(line.begin(), line.end(), is_control, ' ');
  throw InputError(where, "{}\n  {}\n  {}^", message, line, std::string(indent, ' '));
}

Places::Places(std::string_view text, Location start) : text_(text), start_(std::move(start)) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) line_starts_.push_back(i + 1);
  }
}

Excerpt Places::at(std::size_t offset) {
  offset = std::min(offset, text_.size());
  const std::size_t line =
      std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin() - 1;
  if (line != std::exchange(last_line_, line)) {
    last_offset_ = line_starts_[line];
    last_column_ = 0;
  }
  last_column_ += offset >= last_offset_ ? count_characters(text_.substr(last_offset_, offset - last_offset_))
                                         : -count_characters(text_.substr(offset, last_offset_ - offset));
  last_offset_ = offset;
  const int first_column = line == 0 ? std::max(start_.column, 1) : 1;
  return {
      {start_.file, std::max(start_.line, 1) + static_cast<int>(line), first_column + static_cast<int>(last_column_)},
      text_,
      offset};
}

std::string_view utf8_text(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("{}: the file is UTF-16 (\"Unicode text\"); save it as UTF-8", file);
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError("{}: the file has zero bytes, so it is UTF-16 or not text; save it as UTF-8 text", file);
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void unify_line_ends(std::string& text) {
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

std::string quote(std::string_view text) {
  std::string shown = "'";
  for (const char byte : first_shown(text)) {
    shown += is_control(byte) ? fmt::format("\\x{:02x}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return shown + (text.size() > kShownBytes ? "...'" : "'");
}

}  // namespace deephinge::rules
