#include "batch_gradient.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "deephinge/base/random.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/neural/fixed_point.hpp"
#include "example_loss.hpp"
#include "parallel.hpp"

namespace deephinge::learn {
namespace {

/// The independent streams of a seed.
enum Stream : std::uint64_t { kShuffling = 1, kNoise = 2 };

/// An example with more rows is worth the memory of a warm start, if it is solved at every step.
constexpr std::size_t kWarmRows = 2000;
/// A block with fewer rows is solved by one thread.
constexpr std::size_t kSharedRows = 20'000;
constexpr std::size_t kNumbersInTask = 8192;

}  // namespace

BatchGradient::BatchGradient(const Shard& shard, const Networks& networks, const TrainingSettings& settings,
                             mpi::Group& group)
    : shard_(shard),
      networks_(networks),
      settings_(settings),
      group_(group),
      loss_(loss_of(settings)),
      solve_options_(training_solve_options(settings)),
      orders_(shard.plan.slices.size()),
      workers_(Worker{Tally(settings.network.frozen ? 0 : networks.descended_count(), shard.rules.size())}),
      spanning_(shard),
      total_(workers_.local().tally) {}

void BatchGradient::choose_blocks(std::uint64_t step) {
  const auto& slices = shard_.plan.slices;
  const std::uint64_t steps = shard_.plan.steps_per_epoch();
  const std::uint64_t epoch = steps == 1 ? 0 : step / steps;
  if (std::exchange(shuffled_epoch_, epoch) != epoch) {
    const auto key = derive_key(derive_key(settings_.seed, kShuffling), epoch);
    for (std::size_t i = 0; i < slices.size(); ++i) {
      orders_[i] = slices[i].members;
      Random(derive_key(key, slices[i].number)).shuffle(std::span(orders_[i]));
    }
  }
  members_.clear();
  for (std::size_t i = 0; i < slices.size(); ++i) members_.push_back(slices[i].block(orders_[i], step % steps));
  if (!networks_.whole_batch()) return;
  whole_batch_.clear();
  for (const Members members : members_) std::ranges::copy(members, std::back_inserter(whole_batch_));
  members_.assign(1, whole_batch_);
}

/// Bundles grow smaller towards the end of the batch, so that the threads finish together.
void BatchGradient::choose_bundles() {
  const auto shares = static_cast<std::size_t>(2 * tbb::this_task_arena::max_concurrency() - 1);
  const JoinLimits limits = networks_.join_limits();
  bundles_.clear();
  for (std::span<const Members> rest = members_; !rest.empty(); rest = rest.subspan(bundles_.back().size())) {
    const std::size_t most = std::min(limits.blocks, (rest.size() + shares - 1) / shares);
    std::size_t count = 0;
    for (std::size_t entities = 0; count < most; ++count) {
      entities += count_entities(shard_, rest[count]);
      if (entities > limits.entities) break;
    }
    bundles_.push_back(rest.first(std::max<std::size_t>(count, 1)));
  }
}

/// Calls `work` with the number of each bundle. The threads take them in order.
template <class Work>
void BatchGradient::for_each_bundle(const Work& work) {
  std::atomic<std::size_t> next = 0;
  for_each_index(bundles_.size(), [&](std::size_t) { work(next++); });
}

Tally& BatchGradient::compute(TrainingState& state, Seconds& seconds) {
  const Stopwatch clock;
  if (!shuffled_epoch_ && shard_.plan.steps_per_epoch() == 1) {
    for (const auto& example : shard_.examples) {
      if (example.structure().program.rows() >= kWarmRows) state.warm.try_emplace(example.id);
    }
  }
  choose_blocks(state.step);
  choose_bundles();
  if (!shard_.spanning.rows.empty() && loss_.fixed_energy != 0) {
    run_in_stages(state);
  } else {
    for_each_bundle([&](std::size_t number) {
      Block& block = thread_blocks_.local();
      forward(block, number, state);
      solve(block, state);
      backward(block, state);
    });
  }
  collect(clock.seconds(), seconds);
  return total_;
}

/// Rows that span examples need every block's outputs before any block can go backward.
void BatchGradient::run_in_stages(TrainingState& state) {
  held_blocks_.resize(bundles_.size());
  for_each_bundle([&](std::size_t number) {
    forward(held_blocks_[number], number, state);
    solve(held_blocks_[number], state);
  });
  add_spanning_rows(state.parameters);
  for_each_bundle([&](std::size_t number) { backward(held_blocks_[number], state); });
}

void BatchGradient::forward(Block& block, std::size_t number, const TrainingState& state) {
  const Stopwatch clock;
  const auto& network = settings_.network;
  std::optional<StepNoise> noise;
  if (!network.frozen) {
    noise = {derive_key(derive_key(settings_.seed, kNoise), state.step), static_cast<float>(network.gumbel),
             network.warp};
  }
  block.forward(shard_, networks_, state.parameters.network, bundles_[number], noise);
  workers_.local().network_seconds += clock.seconds();
}

void BatchGradient::solve(Block& block, TrainingState& state) {
  const Stopwatch clock;
  std::size_t rows = 0;
  for (std::size_t i = 0; i < block.size(); ++i) rows += block.example(i).structure().program.rows();
  for_each_index(
      block.size(), [&](std::size_t i) { solve_example(block, i, state); },
      rows < kSharedRows && !networks_.whole_batch());
  workers_.local().other_seconds += clock.seconds();
}

void BatchGradient::solve_example(Block& block, std::size_t i, TrainingState& state) {
  auto& [tally, states, left_out, network_seconds, other_seconds] = workers_.local();
  const auto& example = block.example(i);
  const auto warm = state.warm.find(example.id);
  states.start(*example.labelling, {state.parameters.weights, block.inputs(i)}, solve_options_,
               warm == state.warm.end() ? nullptr : &warm->second);
  const Gradient gradient = example_loss(loss_, settings_, example, block.inputs(i), states);
  tally.add(states.counts());
  if (const auto& conflict = states.conflict()) {
    tally[Tally::left_out] += example.count;
    left_out.push_back({&example, *conflict});
    return;
  }
  tally[Tally::examples] += example.count;
  tally.add(gradient);
  std::ranges::copy(gradient.inputs, block.input_gradient(i).begin());
}

void BatchGradient::backward(Block& block, const TrainingState& state) {
  if (settings_.network.frozen) return;
  const Stopwatch clock;
  block.backward(networks_, state.parameters.network, [&] { return workers_.local().tally.network_gradient(); });
  workers_.local().network_seconds += clock.seconds();
}

void BatchGradient::add_spanning_rows(const Parameters& parameters) {
  spanning_.clear();
  for (auto& block : held_blocks_) {
    for (std::size_t i = 0; i < block.size(); ++i) spanning_.add(block.example(i), block.inputs(i));
  }
  const auto total = spanning_.total(parameters.weights, loss_.fixed_energy, group_);
  if (group_.root()) workers_.local().tally.add(total);
  for (auto& block : held_blocks_) {
    for (std::size_t i = 0; i < block.size(); ++i) spanning_.add_gradient(block.example(i), block.input_gradient(i));
  }
}

/// Moves the threads' tallies into the total, and accounts for the time that passed.
void BatchGradient::collect(double elapsed, Seconds& seconds) {
  const Stopwatch clock;
  auto& first = *workers_.begin();
  std::swap(first.tally, total_);
  const std::size_t size = total_.all().size();
  for_each_index((size + kNumbersInTask - 1) / kNumbersInTask, [&](std::size_t task) {
    const auto part = [&](Tally& tally) {
      return tally.all().subspan(task * kNumbersInTask, std::min(kNumbersInTask, size - task * kNumbersInTask));
    };
    for (auto& worker : workers_) {
      if (&worker != &first) neural::add(part(worker.tally), part(total_));
      std::ranges::fill(part(worker.tally), 0);
    }
  });
  double network = 0;
  double other = 0;
  for (auto& worker : workers_) {
    network += std::exchange(worker.network_seconds, 0);
    other += std::exchange(worker.other_seconds, 0);
  }
  seconds.add_shared(elapsed, network, other);
  seconds.communicate += clock.seconds();
}

std::vector<LeftOut> BatchGradient::take_left_out() {
  std::vector<LeftOut> all;
  for (auto& worker : workers_) std::ranges::move(std::exchange(worker.left_out, {}), std::back_inserter(all));
  std::ranges::sort(all, {}, &LeftOut::example);
  return all;
}

}  // namespace deephinge::learn
