// Where Linux keeps a process's limits on memory and processor time.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace deephinge {

/// The folders of the process's control groups and of all above them, under either version of the interface.
/// `controller` is such as "cpu" or "memory".
std::vector<std::filesystem::path> control_group_folders(std::string_view controller,
                                                         const std::filesystem::path& membership = "/proc/self/cgroup");

}  // namespace deephinge
