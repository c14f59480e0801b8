#include "deephinge/data/source.hpp"

namespace deephinge::data {

const char* name(Split split) {
  constexpr std::array kNames{"train", "validation", "test"};
  return kNames[index(split)];
}

void Examples::end_example() {
  for (std::size_t slot = 0; slot < offsets.size(); ++slot) offsets[slot].push_back(facts.tables()[slot].size());
}

Facts all_facts(Source& source, Split split, const std::vector<bool>& wanted) {
  Facts facts = source.shared(split);
  for (std::size_t slot = 0; slot < wanted.size(); ++slot) {
    if (!wanted[slot]) facts.tables()[slot] = {.arity = facts.tables()[slot].arity};
  }
  if (const std::size_t count = source.costs(split).size(); count > 0) {
    facts.append(source.examples(split, 0, count, wanted).facts);
  }
  return facts;
}

}  // namespace deephinge::data
