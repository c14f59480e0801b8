// A small job with every source of randomness on, for the tests of exactness and of faults.
#pragma once

#include <fmt/core.h>

#include <thread>

#include "support/addition.hpp"

namespace deephinge::test {

class Job : public AdditionFixture {
 protected:
  /// 53 examples in batches of 44 make six uneven slices, and a short last batch.
  Job() { prepare({"--noise", "0.25", "--train", "53", "--validation", "4", "--test", "7"}); }

  static Words settings(int epochs) {
    return {"--epochs", std::to_string(epochs), "--batch", "44",          "-D", "validate-every=7", "-D", "gumbel=1",
            "-D",       "warp.degrees=10",      "-D",      "dropout=true"};
  }

  Words words(const char* output, int epochs, const Words& more = {}) const {
    return Words{"train", model_, "--data", scratch_ / "data.h5", "--output", scratch_ / output} + settings(epochs) +
           more;
  }

  /// All that a run gives, but for its times and the machine.
  std::string result_in(const char* output) const {
    auto summary = summary_in(scratch_ / output);
    for (const char* key : {"seconds", "machine", "inputs"}) summary.erase(key);
    return summary.dump() + read_file(scratch_ / output / "DIGIT.txt") + read_file(scratch_ / output / "history.csv");
  }

  std::string finish(const char* output, int epochs, const Words& more = {}, int ranks = 1) {
    last_ = run(words(output, epochs, more), ranks);
    EXPECT_EQ(last_.code, 0) << last_.err;
    return result_in(output);
  }

  template <class Condition>
  static void wait_until(Condition condition) {
    while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  void wait_for_checkpoint(const char* output) const {
    wait_until([&] { return std::filesystem::exists(scratch_ / output / "checkpoint.h5"); });
  }

  /// The ranks that mpirun has started.
  static std::vector<pid_t> ranks_of(const Process& launcher) {
    std::vector<pid_t> ranks;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      std::ifstream status(entry.path() / "stat");
      pid_t id = 0;
      pid_t parent = 0;
      std::string name;
      std::string state;
      if (status >> id >> name >> state >> parent && parent == launcher.id()) ranks.push_back(id);
    }
    std::ranges::sort(ranks);
    return ranks;
  }

  const std::string model_ = scratch_.write("model.yaml", read_file(model("noisy-addition.yaml")));
};

}  // namespace deephinge::test
