// Reads back what a preparer wrote, and trains a task's own model on it.
#pragma once

#include <gtest/gtest.h>

#include "deephinge/data/dataset.hpp"
#include "deephinge/datasets/fact_list.hpp"
#include "support/program.hpp"

namespace deephinge::test {

inline std::size_t number_of(data::Constant constant) { return static_cast<std::size_t>(constant); }

/// The summary of a run of a model under datasets/.
inline nlohmann::json train_task(const Scratch& scratch, const std::string& model, const Words& more = {},
                                 int ranks = 1) {
  const auto ended = run(Words{"train", source_folder() / "datasets" / model, "--data", scratch / "data.h5", "--output",
                               scratch / "run", "--overwrite", "--threads", "1"} +
                             more,
                         ranks);
  EXPECT_EQ(ended.code, 0) << ended.err;
  return summary_in(scratch / "run");
}

}  // namespace deephinge::test
