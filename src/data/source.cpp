#include "deephinge/data/source.hpp"

namespace deephinge::data {

const char* name(Split split) {
  constexpr std::array kNames{"train", "validation", "test"};
  return kNames[index(split)];
}

void Examples::end_example() {
  for (std::size_t slot = 0; slot < offsets.size(); ++slot) offsets[slot].push_back(facts.tables()[slot].size());
}

}  // namespace deephinge::data
