// A JSON or YAML document as one kind of tree, whose values know their places and check their own shape.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "deephinge/project/config.hpp"
#include "deephinge/rules/places.hpp"

namespace deephinge::project {

struct Value {
  enum class Kind { null, scalar, list, map };
  Kind kind = Kind::null;
  rules::Places* places = nullptr;
  std::size_t offset = 0;
  std::string text;          ///< Of a scalar.
  std::vector<Value> items;  ///< Of a list or a map.
  std::string key;           ///< If this is an item of a map.
  std::size_t key_offset = 0;

  Location where() const { return places->at(offset).where; }
  /// The key, as a scalar at its own place.
  Value name() const { return {Kind::scalar, places, key_offset, key}; }

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    places->at(offset).fail(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  // Each fails unless the value has the shape, which `expected` describes. Null is an empty list or map.
  const std::string& scalar(std::string_view expected) const;
  std::span<const Value> list(std::string_view expected) const;
  std::span<const Value> map(std::string_view expected) const;
  bool flag() const;
  std::size_t count(std::size_t least, std::size_t most) const;
  /// The scalar's position among the choices.
  std::size_t choice(std::string_view what, std::initializer_list<std::string> choices) const;

  /// Fails unless this is a map with no other keys.
  void allow_keys(std::initializer_list<std::string> keys) const;
  /// The item with this key, unless it is absent or null.
  const Value* find(std::string_view wanted) const;
  const Value& require(std::string_view wanted) const;
};

/// Builds a tree from a parser's events, within the limits on nesting and size. Of repeated keys the last is kept.
class TreeBuilder {
 public:
  TreeBuilder(rules::Places& places, const Warn& warn) : places_(places), warn_(warn), root_{.places = &places} {}

  Value make(Value::Kind kind, std::size_t offset, std::string text = {}) const {
    return {kind, &places_, offset, std::move(text)};
  }
  void open(Value::Kind kind, std::size_t offset);
  /// Returns the finished list or map, to be added.
  Value close();
  /// Adds to the innermost open list or map; a map takes keys and values in turn.
  void add(Value value);

  std::size_t depth() const { return open_.size(); }
  Value finish() { return std::move(root_); }

 private:
  void pair_keys(Value& map) const;

  rules::Places& places_;
  const Warn& warn_;
  std::vector<Value> open_;
  Value root_;
  std::size_t values_ = 0;
};

/// `places` is of the same text, and must outlive the tree.
Value parse_json(std::string_view text, rules::Places& places, const Warn& warn);
Value parse_yaml(std::string_view text, rules::Places& places, const Warn& warn);

/// The value of "true" or "false" in any case.
std::optional<bool> parse_flag(std::string_view text);

}  // namespace deephinge::project
