#include "commands.hpp"

namespace deephinge::cli {

void add_export_command(const Commands& /*commands*/) {}

}  // namespace deephinge::cli
