#include "deephinge/project/html.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace deephinge::project {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 1100px; margin: auto;
       padding: 0 14px 40px; }
h1, p, code, article { overflow-wrap: anywhere; }
h1 { font-size: 24px; }
h2 { font-size: 19px; margin-top: 32px; border-bottom: 1px solid #d8dee4; }
code { font: 13px/1.4 ui-monospace, monospace; }
.scroll { overflow-x: auto; margin: 12px 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid #eaeef2; text-align: left; }
td { white-space: nowrap; }
td svg { display: block; }
td code { display: block; min-width: 150px; white-space: normal; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 330px), 1fr)); gap: 12px 20px; }
.tiles > svg { max-width: 480px; width: 100%; height: auto; }
.bar { height: 10px; background: #0072b2; }
article { padding: 8px 12px; border-left: 4px solid #8c959f; background: #f6f8fa; }
article.wrong { border-color: #d55e00; }
article.right { border-color: #009e73; }
article p { margin: 4px 0; }
figure { display: inline-block; margin: 2px 6px 2px 0; font-size: 11px; text-align: center; }
figure img { display: block; width: 56px; height: 56px; margin: auto; object-fit: contain; image-rendering: pixelated; }
</style>
)";

}  // namespace

Html escaped(std::string_view text) {
  return {absl::StrReplaceAll({text.data(), text.size()},
                              {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})};
}

Html element(const char* tag, const Html& content, Attributes attributes) {
  auto markup = fmt::format("<{}", tag);
  for (const auto& [name, value] : attributes) markup += fmt::format(R"( {}="{}")", name, escaped(value).markup);
  return {fmt::format("{}>{}</{}>", markup, content.markup, tag)};
}

Html element(const char* tag, std::string_view text, Attributes attributes) {
  return element(tag, escaped(text), attributes);
}

Html table_of(const std::vector<std::vector<Html>>& rows) {
  Html all;
  for (const auto& row : rows) {
    Html cells;
    for (const auto& cell : row) cells += element(&row == rows.data() ? "th" : "td", cell);
    all += element("tr", cells) + Html{"\n"};
  }
  return element("div", element("table", all), {{"class", "scroll"}});
}

Html table_of(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::vector<Html>> cells(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& text : rows[row]) cells[row].push_back(escaped(text));
  }
  return table_of(cells);
}

Html tiles(const Html& content) { return element("div", content, {{"class", "tiles"}}); }

std::string page(std::string_view title, const Html& body) {
  return fmt::format("{}{}\n{}\n</html>\n", kHead, element("title", title).markup,
                     element("body", element("h1", title) + body).markup);
}

}  // namespace deephinge::project
