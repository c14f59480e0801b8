// Any text is either refused with an InputError, or gives rules whose printed form is read as the same rules.
#include <cstdint>
#include <cstdlib>

#include "deephinge/rules/parse.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace deephinge;
  using enum rules::ArgumentType;
  const rules::Schema schema{{{"A", {text}}, {"B", {text, text}}, {"N", {integer, real}}}};
  const Warn ignore = [](const std::string&) {};
  std::vector<rules::Rule> parsed;
  try {
    parsed = rules::parse_rules({reinterpret_cast<const char*>(bytes), size}, {"fuzz.psl"}, schema, ignore);
  } catch (const InputError&) {
    return 0;
  }
  for (const auto& rule : parsed) {
    std::vector twice{rule, rules::parse_rule(rule.with_weight(1), {"printed"}, schema, ignore)};
    rules::drop_repeated_rules(twice, ignore);
    if (twice.size() != 1) std::abort();
  }
  return 0;
}
