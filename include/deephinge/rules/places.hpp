// From byte offsets in a user's text to lines and columns, and the excerpts that messages show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "deephinge/base/error.hpp"

namespace deephinge::rules {

/// A place in a text.
struct Excerpt {
  Location where;
  std::string_view text;
  std::size_t offset = 0;

  /// Throws InputError with the message, the place's line, shortened if it is long, and a caret under the place.
  [[noreturn]] void fail(std::string_view message) const;
};

/// Lines end with LF, CRLF or CR, and columns count characters. The text must outlive this object.
class Places {
 public:
  /// `start` is the place of the text's first character.
  Places(std::string_view text, Location start);

  /// Takes time in proportion to the distance from the last call, however long the line.
  Excerpt at(std::size_t offset);

 private:
  std::string_view text_;
  Location start_;
  std::vector<std::size_t> line_starts_{0};
  std::size_t last_offset_ = 0;
  std::size_t last_line_ = 0;
  std::ptrdiff_t last_column_ = 0;
};

/// A file's text without its byte order mark. Throws InputError if the mark or zero bytes show that it is not UTF-8.
std::string_view utf8_text(std::string_view bytes, const std::string& file);

/// Turns each CR that ends a line by itself into LF, which moves no byte.
void unify_line_ends(std::string& text);

/// A user's text in quotes for a message: shortened if it is long, and with control characters made visible.
std::string quote(std::string_view text);

}  // namespace deephinge::rules
