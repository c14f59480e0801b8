// The gradient of the loss over this rank's blocks of a batch.
#pragma once

#include <oneapi/tbb/enumerable_thread_specific.h>

#include "block.hpp"
#include "deephinge/learn/train.hpp"
#include "spanning_energy.hpp"
#include "tally.hpp"

namespace deephinge::learn {

/// An example whose labels break the hard rules.
struct LeftOut {
  const Example* example;
  std::vector<RowId> conflict;
};

class BatchGradient {
 public:
  BatchGradient(const Shard& shard, const Networks& networks, const TrainingSettings& settings, mpi::Group& group);

  /// The sums over this rank's examples of the state's next step. Collective if rows span examples.
  Tally& compute(TrainingState& state, Seconds& seconds);

  /// The examples left out since the last call, in order.
  std::vector<LeftOut> take_left_out();

 private:
  struct Worker {
    Tally tally;
    States states;
    std::vector<LeftOut> left_out;
    double network_seconds = 0;
    double other_seconds = 0;
  };

  void choose_blocks(std::uint64_t step);
  void choose_bundles();
  template <class Work>
  void for_each_bundle(const Work& work);
  void run_in_stages(TrainingState& state);
  void forward(Block& block, std::size_t number, const TrainingState& state);
  void solve(Block& block, TrainingState& state);
  void solve_example(Block& block, std::size_t i, TrainingState& state);
  void backward(Block& block, const TrainingState& state);
  void add_spanning_rows(const Parameters& parameters);
  void collect(double elapsed, Seconds& seconds);

  const Shard& shard_;
  const Networks& networks_;
  const TrainingSettings& settings_;
  mpi::Group& group_;
  Loss loss_;
  solve::Options solve_options_;

  std::optional<std::uint64_t> shuffled_epoch_;
  std::vector<std::vector<std::uint32_t>> orders_;  ///< Of each slice's members in that epoch.
  std::vector<std::uint32_t> whole_batch_;
  std::vector<Members> members_;                   ///< Of each of this step's blocks.
  std::vector<std::span<const Members>> bundles_;  ///< Of blocks that go through the networks together.

  tbb::enumerable_thread_specific<Worker> workers_;
  tbb::enumerable_thread_specific<Block> thread_blocks_;
  std::vector<Block> held_blocks_;
  SpanningEnergy spanning_;
  Tally total_;
};

}  // namespace deephinge::learn
