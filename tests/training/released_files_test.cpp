// Files that an earlier release stored must open, whole, in this one. The figures are those of the release that wrote
// them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/program.hpp"

namespace deephinge::test {
namespace {

class VersionOne : public testing::Test {
 protected:
  double energy_after(const Words& words) const {
    const auto ended = run(words + Words{"--data", files_ / "data.h5", "--output", scratch_.path()});
    EXPECT_EQ(ended.code, 0) << ended.err;
    messages_ = ended.err;
    return summary_in(scratch_.path())["energy"];
  }

  const std::filesystem::path files_ = source_folder() / "tests/training/version-1";
  const Scratch scratch_;
  mutable std::string messages_;
};

TEST_F(VersionOne, ModelsInferFromTheDataset) {
  EXPECT_NEAR(energy_after({"infer", files_ / "model.h5"}), 0.0678874, 1e-6);
  EXPECT_NEAR(energy_after({"infer", files_ / "checkpoint.h5"}), 0.0501805, 1e-6);
}

TEST_F(VersionOne, ACheckpointResumes) {
  std::filesystem::copy(files_ / "checkpoint.h5", scratch_.path());
  EXPECT_NEAR(energy_after({"train", files_ / "model.yaml", "--resume"}), 0.0678874, 1e-3);
  EXPECT_THAT(messages_, testing::HasSubstr("resuming after step 1551"));
}

}  // namespace
}  // namespace deephinge::test
