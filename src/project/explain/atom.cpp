#include "atom.hpp"

#include <algorithm>

#include "deephinge/base/text.hpp"
#include "deephinge/rules/places.hpp"

namespace deephinge::project {
namespace {

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Takes one argument off the front of `rest`. Nothing if its quote is not closed.
std::optional<std::string> take_argument(std::string_view& rest) {
  rest = without_spaces(rest);
  if (!rest.starts_with('\'') && !rest.starts_with('"')) {
    const auto bare = rest.substr(0, rest.find(','));
    rest.remove_prefix(bare.size());
    return std::string(without_spaces(bare));
  }
  std::string argument;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) {
      rest = without_spaces(rest.substr(at + 1));
      return argument;
    }
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    argument += rest[at];
  }
  return {};
}

std::optional<std::vector<std::string>> split_arguments(std::string_view rest) {
  std::vector<std::string> arguments;
  while (const auto argument = take_argument(rest)) {
    arguments.push_back(*argument);
    if (rest.empty()) return arguments;
    if (rest[0] != ',') break;
    rest.remove_prefix(1);
  }
  return {};
}

/// From 0 to 1: the share of the two texts that lies in their common beginning and end, ignoring case.
double likeness(std::string_view one, std::string_view other) {
  const auto same = [](unsigned char left, unsigned char right) { return std::tolower(left) == std::tolower(right); };
  const std::size_t front = std::ranges::mismatch(one, other, same).in1 - one.begin();
  const std::size_t back =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend(), same).first - one.rbegin();
  const std::size_t common = std::min({front + back, one.size(), other.size()});
  return static_cast<double>(2 * common + 1) / static_cast<double>(one.size() + other.size() + 1);
}

}  // namespace

std::vector<data::Constant> NamedAtom::constants(const data::Symbols& symbols) const {
  std::vector<data::Constant> found;
  for (const auto& argument : arguments) {
    const auto constant = symbols.find(argument);
    if (!constant) return {};
    found.push_back(*constant);
  }
  return found;
}

std::string NamedAtom::text(const rules::Schema& schema) const {
  return data::atom_text(schema[predicate].name, arguments);
}

NamedAtom parse_atom(std::string_view text, const rules::Schema& schema) {
  text = without_spaces(text);
  const std::size_t bracket = text.find('(');
  auto arguments = bracket != std::string_view::npos && text.ends_with(')')
                       ? split_arguments(text.substr(bracket + 1, text.size() - bracket - 2))
                       : std::nullopt;
  if (!arguments) throw InputError("{} is not an atom; write one as Name('a', 'b')", rules::quote(text));
  const auto name = without_spaces(text.substr(0, bracket));
  const auto id = schema.find(name);
  if (!id) throw InputError("unknown predicate {}{}", rules::quote(name), schema.suggest(name));
  const auto& predicate = schema[*id];
  if (arguments->size() != predicate.arity()) {
    throw InputError("{} takes {}; found {}", predicate.name, counted(predicate.arity(), "argument"),
                     arguments->size());
  }
  for (std::size_t i = 0; i < predicate.arity(); ++i) {
    const auto canonical = rules::canonical_constant((*arguments)[i], predicate.types[i]);
    if (!canonical) {
      throw InputError("argument {} of {} must be {}; found {}", i + 1, predicate.name,
                       rules::describe(predicate.types[i]), rules::quote((*arguments)[i]));
    }
    (*arguments)[i] = *canonical;
  }
  return {*id, std::move(*arguments)};
}

void NearestAtom::consider(std::span<const data::Constant> arguments) {
  double total = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    total += likeness(wanted_.arguments[i], symbols_.text(arguments[i]));
  }
  if (total <= best_likeness_) return;
  best_likeness_ = total;
  best_.assign(arguments.begin(), arguments.end());
}

std::string NearestAtom::suggestion(const rules::Schema& schema) const {
  const auto& name = schema[wanted_.predicate].name;
  if (best_.empty()) return fmt::format("; {} has no atoms there", name);
  return fmt::format("; did you mean {}?", data::atom_text(name, best_, symbols_));
}

}  // namespace deephinge::project
