#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/program.hpp"

namespace deephinge::test {
namespace {

TEST(SettingsPage, EndsWithWhatTheProgramLists) {
  const auto listed = run({"settings"}).out;
  ASSERT_THAT(listed, testing::HasSubstr("| `weights.barrier` |"));
  EXPECT_TRUE(read_file(source_folder() / "docs/settings.md").ends_with(listed))
      << "put the output of `deephinge settings` at the end of docs/settings.md";
}

}  // namespace
}  // namespace deephinge::test
