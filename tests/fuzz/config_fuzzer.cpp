// Any text, in each format, gives a Config or an InputError.
#include <cstdint>

#include "deephinge/project/config.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace deephinge;
  using enum project::ModelText::Format;
  const std::string text(bytes, bytes + size);
  for (const auto format : {json, yaml, legacy}) {
    try {
      const auto config =
          project::parse_config({format, "/absent/model", text, {{"r.psl", "1: !A(X)"}}}, [](const std::string&) {});
      for (const auto phase : project::kPhases) config.runs(phase);
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
