#include "deephinge/base/random.hpp"

#include <Random123/philox.h>

#include <algorithm>

namespace deephinge {

std::uint64_t derive_key(std::uint64_t key, std::uint64_t number) {
  return r123::Philox2x64()({{number, 0}}, {{key}})[0];
}

void Random::refill() {
  const auto block = r123::Philox4x64()({{counter_++, 0, 0, 0}}, {{key_, 0}});
  std::copy(block.begin(), block.end(), block_.begin());
  used_ = 0;
}

}  // namespace deephinge
