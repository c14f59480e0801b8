#include "value.hpp"

#include <fmt/format.h>

#include <absl/strings/ascii.h>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "deephinge/base/suggest.hpp"

namespace deephinge::project {

void Value::fail_expecting(std::string_view expected) const {
  constexpr std::array kFound{"nothing", "", "a list", "a map"};
  fail("expected {}; found {}", expected, kind == Kind::scalar ? rules::quote(text) : kFound[index(kind)]);
}

const std::string& Value::scalar(std::string_view expected) const {
  if (kind != Kind::scalar) fail_expecting(expected);
  return text;
}

std::span<const Value> Value::list(std::string_view expected) const {
  if (kind != Kind::list && kind != Kind::null) fail_expecting(expected);
  return items;
}

std::span<const Value> Value::map(std::string_view expected) const {
  if (kind != Kind::map && kind != Kind::null) fail_expecting(expected);
  return items;
}

bool Value::flag() const {
  const auto value = parse_flag(text);
  if (!value) fail_expecting("true or false");
  return *value;
}

std::size_t Value::count(std::size_t least, std::size_t most) const {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    fail_expecting(fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

std::size_t Value::choice(std::string_view what, std::initializer_list<std::string> choices) const {
  const auto* found = std::find(choices.begin(), choices.end(), scalar(fmt::format("the name of a {}", what)));
  if (found != choices.end()) return found - choices.begin();
  const std::string suggestion = did_you_mean(text, choices);
  fail("unknown {} {}{}", what, rules::quote(text),
       suggestion.empty() ? fmt::format("; use one of {}", fmt::join(choices, ", ")) : suggestion);
}

void Value::allow_keys(std::initializer_list<std::string> keys) const {
  for (const auto& item : map(fmt::format("a map with keys among {}", fmt::join(keys, ", ")))) {
    item.name().choice("key", keys);
  }
}

const Value* Value::find(std::string_view wanted) const {
  const auto found = std::find_if(items.begin(), items.end(), [&](const Value& item) { return item.key == wanted; });
  return found == items.end() || found->kind == Kind::null ? nullptr : &*found;
}

const Value& Value::require(std::string_view wanted) const {
  const Value* found = find(wanted);
  if (found == nullptr) fail("'{}' is missing here", wanted);
  return *found;
}

void TreeBuilder::open(Value::Kind kind, std::size_t offset) {
  open_.push_back(make(kind, offset));
  if (depth() > kMaxModelNesting) {
    open_.back().fail("lists and maps nest deeper than the limit of {}", kMaxModelNesting);
  }
}

Value TreeBuilder::close() {
  Value finished = std::move(open_.back());
  open_.pop_back();
  if (finished.kind == Value::Kind::map) pair_keys(finished);
  return finished;
}

void TreeBuilder::add(Value value) {
  if (++values_ > kMaxModelValues) {
    value.fail("the file has more than the limit of {} values; move its rows to data files", kMaxModelValues);
  }
  if (open_.empty()) {
    root_ = std::move(value);
  } else {
    open_.back().items.push_back(std::move(value));
  }
}

void TreeBuilder::pair_keys(Value& map) const {
  auto alternating = std::exchange(map.items, {});
  std::map<std::string_view, std::size_t> positions;
  for (std::size_t i = 0; i + 1 < alternating.size(); i += 2) {
    const Value& key = alternating[i];
    Value& item = alternating[i + 1];
    item.key = key.scalar("a name before the colon");
    item.key_offset = key.offset;
    if (item.kind == Value::Kind::null) item.offset = key.offset;
    if (const auto [position, fresh] = positions.emplace(key.text, map.items.size()); fresh) {
      map.items.push_back(std::move(item));
    } else {
      warn_(fmt::format("{}: the key {} is repeated; as in PSL, only its last value counts", key.where().text(),
                        rules::quote(key.text)));
      map.items[position->second] = std::move(item);
    }
  }
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(std::string(text));
  if (word == "true" || word == "false") return word == "true";
  return {};
}

}  // namespace deephinge::project
