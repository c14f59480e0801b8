// Numbers as text, for messages and for PSL's files.
#pragma once

#include <string>
#include <string_view>

namespace deephinge {

/// "1 rule", "2 rules".
std::string counted(std::size_t count, std::string_view noun);

/// As Java prints a 32-bit float, with the shortest digits that give it back: 1.0, 0.33333334, 1.0E-5. Zero has no
/// sign.
void append_java_float(double number, std::string& out);

}  // namespace deephinge
