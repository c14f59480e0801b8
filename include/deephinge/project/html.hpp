// The parts of a self-contained page. Text becomes markup only by being escaped.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace deephinge::project {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html html, const Html& more) { return std::move(html += more); }
};

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

Html escaped(std::string_view text);

Html element(const char* tag, const Html& content, Attributes attributes = {});
Html element(const char* tag, std::string_view text, Attributes attributes = {});

/// The first row is the header. A table that is wider than the page scrolls by itself.
Html table_of(const std::vector<std::vector<Html>>& rows);
Html table_of(const std::vector<std::vector<std::string>>& rows);

/// Side by side, as far as the page is wide enough.
Html tiles(const Html& content);

/// A whole document, which runs no script and loads nothing.
std::string page(std::string_view title, const Html& body);

}  // namespace deephinge::project
