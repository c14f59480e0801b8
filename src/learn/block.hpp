// Some examples on their way through the networks: forward to the solver's inputs, and back from their gradient.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "deephinge/learn/networks.hpp"
#include "deephinge/learn/shard.hpp"

namespace deephinge::learn {

/// The randomness of a training step.
struct StepNoise {
  std::uint64_t key = 0;
  float gumbel = 0;
  neural::Warp warp;
};

/// The positions of some examples in the shard.
using Members = std::span<const std::uint32_t>;

std::size_t count_entities(const Shard& shard, Members members);

/// Keeps its storage from one use to the next.
class Block {
 public:
  /// Takes one block of a batch, or several with the bits that each would give alone. With `noise` the networks run as
  /// in training.
  void forward(const Shard& shard, const Networks& networks, std::span<const float> parameters,
               std::span<const Members> blocks, const std::optional<StepNoise>& noise);

  std::size_t size() const { return examples_.size(); }
  const Example& example(std::size_t i) const { return *examples_[i]; }
  std::span<const double> inputs(std::size_t i) const { return part(std::span(inputs_), i); }
  /// Zero after forward().
  std::span<double> input_gradient(std::size_t i) { return part(std::span(gradient_), i); }

  /// Adds the parameters' gradient, in fixed point, to the sum that `sum_of_thread` gives for the calling thread.
  void backward(const Networks& networks, std::span<const float> parameters,
                const std::function<std::span<std::int64_t>()>& sum_of_thread);

 private:
  struct Call {
    Pass pass;
    std::vector<std::size_t> places;  ///< Of each row's first class among the block's inputs.
  };

  template <class T>
  std::span<T> part(std::span<T> all, std::size_t i) const {
    return all.subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }
  void lay_out(const Shard& shard, const Networks& networks, Members members, std::uint64_t key);
  Call& call_for(PredicateId predicate, std::size_t most_rows);
  [[noreturn]] void refuse_output(const Shard& shard, std::size_t place) const;

  std::vector<const Example*> examples_;
  std::vector<std::size_t> starts_;
  std::vector<double> inputs_;
  std::vector<double> gradient_;
  std::vector<Call> calls_;
  std::size_t calls_used_ = 0;
  std::vector<std::optional<std::size_t>> open_calls_;  ///< Each predicate's latest.
};

}  // namespace deephinge::learn
