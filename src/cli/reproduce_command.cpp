#include "commands.hpp"

namespace deephinge::cli {

void add_reproduce_command(const Commands& /*commands*/) {}

}  // namespace deephinge::cli
