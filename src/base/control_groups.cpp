#include "deephinge/base/control_groups.hpp"

#include <fmt/core.h>

#include <fstream>
#include <string>

namespace deephinge {

std::vector<std::filesystem::path> control_group_folders(std::string_view controller,
                                                         const std::filesystem::path& membership) {
  std::vector<std::filesystem::path> folders;
  std::ifstream lines(membership);
  // A line is NUMBER:CONTROLLERS:PATH. That of version 2 names no controllers.
  std::string number;
  std::string controllers;
  for (std::string path; getline(lines, number, ':') && getline(lines, controllers, ':') && getline(lines, path);) {
    std::filesystem::path folder = "/sys/fs/cgroup";
    if (!controllers.empty()) {
      if (fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos) continue;
      folder /= controller;
    }
    folders.push_back(folder);
    for (const auto& name : std::filesystem::path(path).relative_path()) folders.push_back(folder /= name);
  }
  return folders;
}

}  // namespace deephinge
