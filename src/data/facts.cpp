#include "deephinge/data/facts.hpp"

namespace deephinge::data {

void Table::append(const Table& other, std::size_t begin, std::size_t end) {
  arguments.insert(arguments.end(), other.arguments.data() + begin * arity, other.arguments.data() + end * arity);
  values.insert(values.end(), other.values.data() + begin, other.values.data() + end);
}

const char* name(Partition partition) {
  constexpr std::array kNames{"observations", "targets", "truth", "entities"};
  return kNames[index(partition)];
}

Facts::Facts(const rules::Schema& schema) {
  for (const auto& predicate : schema.predicates) {
    for (const auto partition : kPartitions) {
      tables_.push_back({.arity = predicate.arity() - (partition == Partition::entities ? 1 : 0)});
    }
  }
}

void Facts::append(const Facts& other) {
  for (std::size_t i = 0; i < tables_.size(); ++i) tables_[i].append(other.tables_[i]);
}

std::string atom_text(std::string_view predicate, std::span<const Constant> arguments, const Symbols& symbols) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const auto constant : arguments) texts.push_back(symbols.text(constant));
  return atom_text(predicate, texts);
}

std::string atom_text(std::string_view predicate, std::span<const std::string> arguments) {
  std::string text = std::string(predicate) + '(';
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    text += i == 0 ? "'" : ", '";
    for (const char letter : arguments[i]) {
      if (letter == '\'' || letter == '\\') text += '\\';
      text += letter;
    }
    text += '\'';
  }
  return text + ')';
}

}  // namespace deephinge::data
