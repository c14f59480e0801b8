// A fixture that prepares and trains small additions with the program.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/digits.hpp"
#include "support/program.hpp"

namespace deephinge::test {

class AdditionFixture : public testing::Test {
 protected:
  static std::string model(const char* name) { return source_folder() / "datasets/mnist-addition" / name; }

  /// Returns the dataset's path.
  std::string prepare(const Words& options = {}, const char* name = "data.h5") {
    const auto ended =
        run(Words{"prepare", "mnist-addition", "--mnist", digits_, "--output", scratch_ / name} + options);
    EXPECT_EQ(ended.code, 0) << ended.err;
    return scratch_ / name;
  }

  Words train_words(const char* model_name, const char* output, const Words& options) const {
    return Words{"train", model(model_name), "--data", scratch_ / "data.h5", "--output", scratch_ / output} + options;
  }

  /// Returns the summary.
  nlohmann::json train(const char* model_name, const char* output, const Words& options, int ranks = 1) {
    last_ = run(train_words(model_name, output, options), ranks);
    EXPECT_EQ(last_.code, 0) << last_.err;
    return summary_in(scratch_ / output);
  }

  /// One line of cause, and no trace of HDF5's own messages.
  static void expect_refusal(const Ended& ended, int code, const std::string& cause) {
    EXPECT_EQ(ended.code, code) << ended.err;
    EXPECT_THAT(ended.err, testing::HasSubstr(cause));
    EXPECT_EQ(ended.err.find("error: "), ended.err.rfind("error: ")) << ended.err;
    EXPECT_THAT(ended.err, testing::Not(testing::HasSubstr("HDF5-DIAG")));
  }

  Scratch scratch_;
  std::filesystem::path digits_ = write_digits(scratch_);
  Ended last_;
};

}  // namespace deephinge::test
