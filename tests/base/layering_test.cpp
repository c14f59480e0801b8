// The modules depend on each other one way only.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>

#include "support/files.hpp"

namespace deephinge {
namespace {

constexpr std::array<std::string_view, 12> kLayers{"base", "rules", "data",    "solve",    "ground", "neural",
                                                   "mpi",  "learn", "project", "datasets", "cli",    "python"};

std::size_t layer_of(std::string_view module) { return std::ranges::find(kLayers, module) - kLayers.begin(); }

/// What each of a module's files includes, by file.
std::multimap<std::string, std::string> includes_of(std::string_view module) {
  const auto root = test::source_folder();
  std::multimap<std::string, std::string> includes;
  for (const auto& folder : {root / "include/deephinge" / module, root / "src" / module, root / module}) {
    if (!is_directory(folder)) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        constexpr std::string_view kDirective = "#include ";
        if (!line.starts_with(kDirective)) continue;
        const auto name = line.substr(kDirective.size() + 1);
        includes.emplace(entry.path(), name.substr(0, name.find_first_of("\">")));
      }
    }
  }
  return includes;
}

TEST(Layering, EveryFolderHasItsPlace) {
  for (const char* parent : {"src", "include/deephinge"}) {
    for (const auto& entry : std::filesystem::directory_iterator(test::source_folder() / parent)) {
      EXPECT_TRUE(!entry.is_directory() || layer_of(entry.path().filename().native()) < kLayers.size()) << entry;
    }
  }
}

TEST(Layering, AModuleIncludesOnlyEarlierOnesAndOnlyMpiIncludesMpi) {
  for (const auto module : kLayers) {
    const auto includes = includes_of(module);
    EXPECT_FALSE(includes.empty()) << module;
    for (const auto& [file, header] : includes) {
      EXPECT_FALSE(header.starts_with("..")) << file << " reaches into another folder for " << header;
      EXPECT_TRUE(header != "mpi.h" || module == "mpi") << file << " includes mpi.h";
      if (!header.starts_with("deephinge/")) continue;
      const std::filesystem::path path = header;
      const auto used = std::next(path.begin())->string();
      EXPECT_LE(layer_of(used), layer_of(module)) << file << " includes " << header;
    }
  }
}

}  // namespace
}  // namespace deephinge
