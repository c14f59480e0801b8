// YAML, from yaml-cpp's events, so that nesting and aliases are limited before they cost anything.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "value.hpp"

namespace deephinge::project {
namespace {

std::size_t offset_of(const YAML::Mark& mark) { return std::max(mark.pos, 0); }

class YamlEvents : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) at(mark).fail("expected the end of the file; a model file is one YAML document");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(at(mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag.size() > 1 && tag.starts_with('!')) {
      at(mark).fail("YAML reads '!' here as a tag; put the whole rule or text in quotes");
    }
    add(tree_.make(Value::Kind::scalar, offset_of(mark), text), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto anchored = anchored_.find(anchor);
    if (anchored == anchored_.end()) at(mark).fail("this alias is inside the value that it names");
    charge_copy(anchored->second, tree_.depth(), at(mark));
    tree_.add(anchored->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::list, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::map, mark, anchor);
  }
  void OnMapEnd() override { close(); }

  Value at(const YAML::Mark& mark) const { return tree_.make(Value::Kind::null, offset_of(mark)); }

 private:
  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    tree_.open(kind, offset_of(mark));
    open_anchors_.push_back(anchor);
  }

  void close() {
    add(tree_.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  void add(Value value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge_copy(value, tree_.depth(), value);
      anchored_[anchor] = value;
    }
    tree_.add(std::move(value));
  }

  void charge_copy(const Value& value, std::size_t depth, const Value& blamed) {
    copied_bytes_ += sizeof(Value) + value.text.size() + value.key.size();
    if (copied_bytes_ > kMaxAliasBytes || depth > kMaxModelNesting) {
      blamed.fail("anchors and aliases expand past the limit of {} MiB or {} levels", kMaxAliasBytes >> 20,
                  kMaxModelNesting);
    }
    for (const auto& item : value.items) charge_copy(item, depth + 1, blamed);
  }

  TreeBuilder& tree_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, Value> anchored_;
  std::size_t copied_bytes_ = 0;
  bool started_ = false;
};

/// yaml-cpp reads a whole bracketed value before its first event, at hundreds of bytes a token, so text far past the
/// limits is refused beforehand. The count is rough, since it includes strings and comments; hence its margin.
void refuse_runaway_brackets(std::string_view text, const TreeBuilder& tree) {
  std::size_t depth = 0;
  std::size_t values = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool opens = text[i] == '[' || text[i] == '{';
    if (opens) ++depth;
    if (opens || text[i] == ',') ++values;
    if ((text[i] == ']' || text[i] == '}') && depth > 0) --depth;
    if (depth <= 100 * kMaxModelNesting && values <= kMaxModelValues) continue;
    tree.make(Value::Kind::null, i)
        .fail("the file is past the limit of {} levels of nesting or {} values", kMaxModelNesting, kMaxModelValues);
  }
}

}  // namespace

Value parse_yaml(std::string_view text, rules::Places& places, const Warn& warn) {
  TreeBuilder tree(places, warn);
  refuse_runaway_brackets(text, tree);
  YamlEvents events(tree);
  std::string lines(text);
  rules::unify_line_ends(lines);
  std::istringstream stream(std::move(lines));
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(events)) parser.HandleNextDocument(events);
  } catch (const YAML::Exception& error) {
    events.at(error.mark).fail("not valid YAML ({}); indent with spaces, not tabs, and put rules in quotes", error.msg);
  }
  return tree.finish();
}

}  // namespace deephinge::project
