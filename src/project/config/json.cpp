// JSON as leniently as PSL reads it: comments, single quotes, trailing commas, and numbers with + or leading zeros.
// JSON libraries accept only some of that, and keep no places.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "value.hpp"

namespace deephinge::project {
namespace {

class JsonReader {
 public:
  JsonReader(std::string_view text, TreeBuilder& tree) : text_(text), tree_(tree) {}

  void read_document() {
    read_value();
    skip_gap();
    if (!rest().empty()) fail_expecting("the end of the file");
  }

 private:
  std::string_view rest() const { return text_.substr(offset_); }
  Value here() const { return tree_.make(Value::Kind::null, offset_); }
  void skip_to(std::size_t offset) { offset_ = std::min(offset, text_.size()); }

  [[noreturn]] void fail_expecting(std::string_view expected) const {
    if (rest().empty()) here().fail("expected {}, but the file ends", expected);
    if (rest().starts_with("“") || rest().starts_with("”") || rest().starts_with("‘")) {
      here().fail("this quote is typographic; type \" instead");
    }
    here().fail("expected {}", expected);
  }

  void skip_gap() {
    while (true) {
      skip_to(text_.find_first_not_of(" \t\r\n", offset_));
      if (rest().starts_with('#') || rest().starts_with("//")) {
        skip_to(text_.find_first_of("\r\n", offset_));
      } else if (rest().starts_with("/*")) {
        const std::size_t end = text_.find("*/", offset_ + 2);
        if (end == std::string_view::npos) fail_expecting("'*/' to end this comment");
        offset_ = end + 2;
      } else if (rest().starts_with("\u00A0")) {
        offset_ += 2;
      } else {
        return;
      }
    }
  }

  bool take(char mark) {
    skip_gap();
    if (!rest().starts_with(mark)) return false;
    ++offset_;
    return true;
  }

  bool at_string() {
    skip_gap();
    return rest().starts_with('"') || rest().starts_with('\'');
  }

  void read_value() {
    if (at_string()) {
      read_string();
    } else if (take('{')) {
      read_items(Value::Kind::map, '}');
    } else if (take('[')) {
      read_items(Value::Kind::list, ']');
    } else {
      read_word();
    }
  }

  void read_items(Value::Kind kind, char closer) {
    tree_.open(kind, offset_ - 1);
    while (!take(closer)) {
      if (kind == Value::Kind::map) {
        if (!at_string()) fail_expecting("a key in quotes, or '}'");
        read_string();
        if (!take(':')) fail_expecting("':'");
      }
      read_value();
      if (!take(',') && !rest().starts_with(closer)) fail_expecting(fmt::format("',' or '{}'", closer));
    }
    tree_.add(tree_.close());
  }

  void read_string() {
    Value value = tree_.make(Value::Kind::scalar, offset_);
    const char mark = text_[offset_++];
    while (!rest().starts_with(mark)) {
      if (rest().empty() || rest().starts_with('\n') || rest().starts_with('\r')) {
        value.fail("this string has no closing quote on its line");
      }
      if (rest().starts_with('\\')) {
        value.text += read_escape();
      } else {
        value.text += text_[offset_++];
      }
    }
    ++offset_;
    tree_.add(std::move(value));
  }

  std::string read_escape() {
    std::size_t size = rest().starts_with("\\u") ? 6 : 2;
    // Half of a surrogate pair means nothing alone.
    if (size == 6 && rest().substr(std::min(size, rest().size())).starts_with("\\u") && (rest()[2] | ' ') == 'd' &&
        rest()[3] >= '8') {
      size = 12;
    }
    const std::string_view escape = rest().substr(0, size);
    const auto decoded =
        escape == "\\'" ? nlohmann::json("'") : nlohmann::json::parse(fmt::format("\"{}\"", escape), nullptr, false);
    if (!decoded.is_string()) here().fail(R"(this is not a JSON escape; write a backslash as \\, and / in paths)");
    offset_ += size;
    return decoded.get<std::string>();
  }

  void read_word() {
    const std::string_view word = rest().substr(0, rest().find_first_of(" \t\r\n,:[]{}#/\"'"));
    auto text = rules::canonical_constant(word, rules::ArgumentType::integer);
    if (!text && (word == "true" || word == "false" || word == "null" ||
                  rules::canonical_constant(word, rules::ArgumentType::real))) {
      text = word.substr(word.starts_with('+') ? 1 : 0);
    }
    if (!text) fail_expecting("a string in quotes, a number, true, false, a list or a map");
    tree_.add(word == "null" ? here() : tree_.make(Value::Kind::scalar, offset_, std::move(*text)));
    offset_ += word.size();
  }

  std::string_view text_;
  TreeBuilder& tree_;
  std::size_t offset_ = 0;
};

}  // namespace

Value parse_json(std::string_view text, rules::Places& places, const Warn& warn) {
  TreeBuilder tree(places, warn);
  JsonReader(text, tree).read_document();
  return tree.finish();
}

}  // namespace deephinge::project
