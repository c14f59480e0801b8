// The choice of vector instructions. Results differ in their last bits between instruction sets, so ranks agree on one.
#pragma once

#include <cstdint>
#include <string>

namespace deephinge::neural {

/// The instruction sets that are compiled in and that this processor runs, one bit each. A lower bit is a faster set.
std::int64_t supported_instruction_sets();

/// From now on the process uses the fastest supported set in `mask`; throws InputError if there is none. Call it while
/// no other thread is in this module, and not between a forward pass and its backward pass.
void restrict_instruction_sets(std::int64_t mask);

/// The bit of the set in use.
std::int64_t instruction_set();

/// The name of the set in use, such as "AVX2".
std::string instruction_set_name();

}  // namespace deephinge::neural
