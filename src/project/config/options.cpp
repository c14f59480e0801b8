// Options and paths.
#include "sections.hpp"

namespace deephinge::project {
namespace {

constexpr std::size_t kLongestOptionName = 200;

std::string option_text(const Value& value) {
  if (value.kind != Value::Kind::list) return value.scalar("a value for this option");
  std::string text;
  for (const auto& item : value.items) {
    text.append(&item == value.items.data() ? "" : ",").append(item.scalar("a number or a word"));
  }
  return text;
}

void flatten(const Value& section, const std::string& prefix, Options& options) {
  for (const auto& item : section.map("a map of option names to values")) {
    const std::string name = prefix + item.key;
    if (name.size() > kLongestOptionName) {
      item.name().fail("an option's name has at most {} characters", kLongestOptionName);
    }
    if (item.kind == Value::Kind::map) {
      flatten(item, name + '.', options);
    } else if (!options.emplace(name, Option{option_text(item), item.name().where()}).second) {
      item.name().fail("the option {} is also set at {}; remove one", rules::quote(name), options[name].where.text());
    }
  }
}

}  // namespace

Options read_options(const Value* section) {
  Options options;
  if (section != nullptr) flatten(*section, "", options);
  return options;
}

ListedFile read_path(const Value& value, const ModelText& source) {
  if (value.scalar("a file's path").empty() ||
      value.text.find_first_of(std::string_view("\n\0", 2)) != std::string::npos) {
    value.fail_expecting("a file's path, on one line");
  }
  return {source.file.parent_path() / value.text, value.where()};
}

std::optional<bool> find_flag(const Options& options, std::string_view name) {
  const auto found = options.find(name);
  if (found == options.end()) return {};
  const auto& [value, where] = found->second;
  const auto flag = parse_flag(value);
  if (!flag) throw InputError(where, "{} must be true or false; found {}", name, rules::quote(value));
  return flag;
}

}  // namespace deephinge::project
