#include "deephinge/learn/plan.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace deephinge::learn {
namespace {

constexpr std::size_t kRunsPerSlice = 32;
constexpr std::size_t kLongestRun = 1024;

struct Run {
  std::size_t begin;
  std::size_t end;
};

double cost_of(std::span<const float> costs, Run run) {
  return std::accumulate(costs.begin() + run.begin, costs.begin() + run.end, 0.0);
}

/// Runs of neighbouring examples, the dearest first.
std::vector<Run> runs_by_cost(std::span<const float> costs, std::size_t length) {
  std::vector<std::pair<double, std::size_t>> keyed;
  const auto run_at = [&](std::size_t begin) { return Run{begin, std::min(begin + length, costs.size())}; };
  for (std::size_t begin = 0; begin < costs.size(); begin += length) {
    keyed.emplace_back(-cost_of(costs, run_at(begin)), begin);
  }
  std::ranges::sort(keyed);
  std::vector<Run> runs(keyed.size());
  std::ranges::transform(keyed, runs.begin(), [&](const auto& key) { return run_at(key.second); });
  return runs;
}

}  // namespace

std::span<const std::uint32_t> Slice::block(std::span<const std::uint32_t> order, std::size_t step) const {
  const auto rest = order.subspan(std::min(step * quota, order.size()));
  return rest.first(std::min(quota, rest.size()));
}

Plan make_plan(std::span<const float> costs, std::size_t batch, std::size_t block, int rank, int ranks) {
  const std::size_t count = costs.size();
  if (count == 0) return {};
  Plan plan{.examples = count, .batch = batch == 0 ? count : std::min(batch, count)};
  plan.blocks = (plan.batch + block - 1) / block;
  const auto batch_before = [&](std::size_t slice) { return plan.batch * slice / plan.blocks; };
  const auto first_slice = [&](std::size_t of_rank) { return (plan.blocks * of_rank + ranks - 1) / ranks; };
  const std::size_t first = first_slice(rank);
  for (std::size_t slice = first; slice < first_slice(rank + 1); ++slice) {
    plan.slices.push_back({.number = slice, .quota = batch_before(slice + 1) - batch_before(slice)});
  }

  // Each run goes to the slice with the least load that still has room. A slice's room is in proportion to its quota.
  using Load = std::pair<double, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  std::vector<std::size_t> room(plan.blocks);
  for (std::size_t slice = 0; slice < plan.blocks; ++slice) {
    room[slice] = count * batch_before(slice + 1) / plan.batch - count * batch_before(slice) / plan.batch;
    lightest.emplace(0, slice);
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> taken;
  for (Run run : runs_by_cost(costs, std::clamp<std::size_t>(count / (plan.blocks * kRunsPerSlice), 1, kLongestRun))) {
    while (run.begin < run.end) {
      const auto [load, slice] = lightest.top();
      lightest.pop();
      const Run part{run.begin, std::min(run.end, run.begin + room[slice])};
      if (slice >= first && slice - first < plan.slices.size()) {
        for (std::size_t example = part.begin; example < part.end; ++example)
          taken.emplace_back(example, slice - first);
      }
      room[slice] -= part.end - part.begin;
      if (room[slice] > 0) lightest.emplace(load + cost_of(costs, part), slice);
      run.begin = part.end;
    }
  }

  std::ranges::sort(taken);
  for (const auto& [example, slice] : taken) {
    plan.slices[slice].members.push_back(plan.owned.size());
    plan.owned.push_back(example);
  }
  return plan;
}

}  // namespace deephinge::learn
