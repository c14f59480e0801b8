#include "deephinge/learn/plan.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

namespace deephinge::learn {
namespace {

constexpr double kUneven = 1.02;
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

using Deal = std::function<void(std::size_t slice, Run run)>;

/// Gives each slice one run, in order, if their costs are then nearly in proportion to their sizes.
bool deal_in_order(std::span<const float> costs, std::span<const std::size_t> sizes, const Deal& deal) {
  const double mean = cost_of(costs, {0, costs.size()}) / static_cast<double>(costs.size());
  std::vector<Run> runs;
  for (const auto size : sizes) {
    const std::size_t begin = runs.empty() ? 0 : runs.back().end;
    if (cost_of(costs, runs.emplace_back(Run{begin, begin + size})) > kUneven * mean * static_cast<double>(size)) {
      return false;
    }
  }
  for (std::size_t slice = 0; slice < runs.size(); ++slice) deal(slice, runs[slice]);
  return true;
}

/// Gives each run, the dearest first, to the slice with the least load that still has room.
void deal_by_load(std::span<const float> costs, std::vector<std::size_t> room, const Deal& deal) {
  using Load = std::pair<double, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (std::size_t slice = 0; slice < room.size(); ++slice) lightest.emplace(0, slice);
  const auto length = std::clamp<std::size_t>(costs.size() / (room.size() * kRunsPerSlice), 1, kLongestRun);
  for (Run run : runs_by_cost(costs, length)) {
    while (run.begin < run.end) {
      const auto [load, slice] = lightest.top();
      lightest.pop();
      const Run part{run.begin, std::min(run.end, run.begin + room[slice])};
      deal(slice, part);
      room[slice] -= part.end - part.begin;
      if (room[slice] > 0) lightest.emplace(load + cost_of(costs, part), slice);
      run.begin = part.end;
    }
  }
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

  std::vector<std::size_t> sizes(plan.blocks);
  for (std::size_t slice = 0; slice < plan.blocks; ++slice) {
    sizes[slice] = count * batch_before(slice + 1) / plan.batch - count * batch_before(slice) / plan.batch;
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> taken;
  const Deal take = [&](std::size_t slice, Run run) {
    if (slice < first || slice - first >= plan.slices.size()) return;
    for (std::size_t example = run.begin; example < run.end; ++example) taken.emplace_back(example, slice - first);
  };
  if (!deal_in_order(costs, sizes, take)) deal_by_load(costs, sizes, take);

  std::ranges::sort(taken);
  for (const auto& [example, slice] : taken) {
    plan.slices[slice].members.push_back(plan.owned.size());
    plan.owned.push_back(example);
  }
  return plan;
}

}  // namespace deephinge::learn
