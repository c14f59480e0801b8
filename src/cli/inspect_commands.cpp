#include "commands.hpp"

namespace deephinge::cli {

void add_inspect_commands(const Commands& /*commands*/) {}

}  // namespace deephinge::cli
