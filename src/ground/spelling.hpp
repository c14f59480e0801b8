// Constants as rules spell them.
#pragma once

#include <string>
#include <string_view>

namespace deephinge::ground {

/// In single quotes, with backslashes before quotes and backslashes.
std::string quote_constant(std::string_view constant);

}  // namespace deephinge::ground
