#include "update.hpp"

#include <array>

#include "deephinge/learn/rule_weights.hpp"
#include "deephinge/neural/fixed_point.hpp"
#include "deephinge/neural/optimiser.hpp"
#include "parallel.hpp"

namespace deephinge::learn {
namespace {

double reduction_factor(const TrainingSettings& settings, Tally& tally) {
  return settings.reduction == Reduction::sum ? 1 : 1 / static_cast<double>(tally[Tally::examples]);
}

void descend(const NamedNetwork& named, const NetworkSettings& settings, std::span<const std::int64_t> sum,
             double factor, double rate, TrainingState& state) {
  constexpr std::size_t kParametersInTask = 8192;
  const bool adam = settings.optimiser == Optimiser::adam;
  state.first_moment.resize(state.parameters.network.size());
  state.second_moment.resize(adam ? state.parameters.network.size() : 0);
  for_each_index((sum.size() + kParametersInTask - 1) / kParametersInTask, [&](std::size_t task) {
    const std::size_t begin = task * kParametersInTask;
    const std::size_t count = std::min(kParametersInTask, sum.size() - begin);
    const auto part = [&](std::vector<float>& values) { return named.part(std::span(values)).subspan(begin, count); };
    std::array<float, kParametersInTask> storage;
    const auto gradient = std::span(storage).first(count);
    neural::to_float(sum.subspan(begin, count), factor, gradient);
    if (adam) {
      neural::adam_step({.learning_rate = rate, .weight_decay = settings.weight_decay}, state.step + 1,
                        part(state.parameters.network), gradient, part(state.first_moment), part(state.second_moment));
    } else {
      neural::sgd_step({rate, settings.momentum, settings.weight_decay}, part(state.parameters.network), gradient,
                       part(state.first_moment));
    }
  });
}

}  // namespace

void update_networks(const Networks& networks, const TrainingSettings& settings, Tally& tally, std::uint64_t steps,
                     TrainingState& state) {
  if (tally[Tally::examples] == 0 || settings.network.frozen) return;
  const double rate = settings.network.rate * schedule_factor(settings.network.schedule, state.step, steps);
  for (const auto& named : networks.all()) {
    descend(named, settings.network, named.gradient_part(tally.network_gradient()), reduction_factor(settings, tally),
            rate, state);
  }
}

void update_weights(std::span<const rules::Rule> rules, const Networks& networks, const TrainingSettings& settings,
                    Tally& tally, std::uint64_t steps, TrainingState& state) {
  if (tally[Tally::examples] == 0 || settings.weights.frozen) return;
  auto& weights = state.parameters.weights;
  std::vector<double> gradient(weights.size());
  for (std::size_t rule = 0; rule < gradient.size(); ++rule) {
    gradient[rule] = reduction_factor(settings, tally) * tally.weight_gradient(rule);
  }
  const auto before = weights;
  const double rate = settings.weights.rate * schedule_factor(settings.weights.schedule, state.step, steps);
  step_weights(rules, weights, gradient, rate, settings.weights);
  double moved = 0;
  for (std::size_t rule = 0; rule < weights.size(); ++rule) moved += std::abs(weights[rule] - before[rule]);
  const bool network_learns = !settings.network.frozen && (networks.descended_count() > 0 || networks.root_only());
  state.settled = !network_learns && moved < settings.weights.settled;
}

}  // namespace deephinge::learn
