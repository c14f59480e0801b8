// Rules in a model file, with messages that point into the file itself.
#include <algorithm>

#include "deephinge/rules/parse.hpp"
#include "sections.hpp"

namespace deephinge::project {
namespace {

bool starts_visible_character(char byte) { return static_cast<unsigned char>(byte) > ' ' && (byte & 0xC0) != 0x80; }

/// One step through a string as its file spells it.
struct Spelt {
  std::size_t size = 1;
  bool visible = true;
};

Spelt first_spelt(std::string_view raw, bool backslash_escapes, bool doubled_quotes) {
  if (doubled_quotes && raw.starts_with("''")) return {2};
  if (!backslash_escapes || raw.size() < 2 || raw[0] != '\\') return {1, starts_visible_character(raw[0])};
  const bool second_surrogate = raw.size() > 3 && (raw[2] | ' ') == 'd' && (raw[3] | ' ') >= 'c';
  if (raw[1] == 'u') return {6, !second_surrogate};
  if (raw[1] == 'x' || raw[1] == 'U') return {raw[1] == 'x' ? 4U : 10U};
  return {2, std::string_view("tnrbf \t\r\n").find(raw[1]) == std::string_view::npos};
}

/// Escapes and YAML's folding move a string's bytes, but its n-th visible character is the n-th one that the file
/// spells.
rules::Excerpt place_in_string(const Value& value, std::size_t offset, bool json) {
  const std::string_view file = value.places->at(value.offset).text;
  std::size_t at = std::min(value.offset, file.size());
  const char style = at < file.size() ? file[at] : ' ';
  if (style == '"' || style == '\'') ++at;
  if (style == '|' || style == '>') at = std::min(file.find('\n', at), file.size());
  auto before = std::count_if(value.text.data(), value.text.data() + offset, starts_visible_character);
  while (at < file.size()) {
    const Spelt spelt = first_spelt(file.substr(at), json || style == '"', !json && style == '\'');
    if (before == 0 && (spelt.visible || (offset == value.text.size() && (file[at] & 0xC0) != 0x80))) break;
    before -= static_cast<int>(spelt.visible);
    at += spelt.size;
  }
  return value.places->at(at);
}

std::vector<rules::Rule> read_rule_file(const Value& listed, Config& config, const Warn& warn) {
  if (listed.text.find('\n') != std::string::npos) {
    listed.fail("one string is the path of a rule file; write rules as a list, one in each item");
  }
  const ListedFile file = read_path(listed, config.source);
  auto& texts = config.source.rule_files;
  if (!texts.contains(listed.text)) {
    require_file(file);
    texts[listed.text] = read_model_file(file.path);
  }
  return rules::parse_rules(texts[listed.text], {file.path.string()}, config.schema, warn);
}

}  // namespace

std::vector<rules::Rule> read_rules(const Value& section, Config& config, const Warn& warn) {
  if (section.kind == Value::Kind::scalar) return read_rule_file(section, config, warn);
  std::vector<rules::Rule> rules;
  for (const auto& item : section.list("a list of rules, or the path of a rule file")) {
    if (item.kind == Value::Kind::map) item.fail("a colon makes this a map, not a rule; put the whole rule in quotes");
    const auto locator = [&](std::size_t offset) {
      return place_in_string(item, offset, config.source.format == ModelText::Format::json);
    };
    rules.push_back(rules::parse_embedded_rule(item.scalar("a rule in quotes"), locator, config.schema, warn));
  }
  return rules;
}

}  // namespace deephinge::project
