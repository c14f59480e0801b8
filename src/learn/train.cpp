#include "deephinge/learn/train.hpp"

#include <algorithm>

#include "batch_gradient.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/mpi/agreement.hpp"
#include "update.hpp"

namespace deephinge::learn {
namespace {

constexpr std::uint64_t kRecords = 200;        ///< In the history of a run, besides those of validation.
constexpr std::uint64_t kTrainingScores = 8;   ///< In a run.
constexpr std::size_t kMostNamedExamples = 5;  ///< Of those that a rank leaves out.
constexpr double kMostLeftOut = 0.01;

/// Gives the root every rank's warm starts, each as its example, its two lengths and its numbers.
std::map<std::uint32_t, WarmStarts> gather_warm_starts(const std::map<std::uint32_t, WarmStarts>& own,
                                                       mpi::Group& group) {
  std::vector<double> packed;
  for (const auto& [example, warm] : own) {
    packed.push_back(example);
    for (const auto* start : {&warm.latent, &warm.map}) {
      packed.push_back(static_cast<double>(start->state.size()));
      packed.insert(packed.end(), start->state.begin(), start->state.end());
    }
  }
  packed = group.gather(std::move(packed));
  std::map<std::uint32_t, WarmStarts> all;
  for (auto next = packed.begin(); next != packed.end();) {
    auto& warm = all[static_cast<std::uint32_t>(*next++)];
    for (auto* start : {&warm.latent, &warm.map}) {
      const auto length = static_cast<std::ptrdiff_t>(*next++);
      start->state.assign(next, next + length);
      next += length;
    }
  }
  return all;
}

/// Lets networks keep views of the parameters. When it ends, the vector gets new memory and they inherit the old.
class Loan {
 public:
  explicit Loan(std::vector<float>& parameters)
      : parameters_(parameters), heir_(std::make_shared<std::vector<float>>(parameters.size())) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    std::ranges::copy(parameters_, heir_->begin());
    parameters_.swap(*heir_);
  }

  TrainingStart of(const NamedNetwork& named, std::uint64_t step, std::size_t steps_per_epoch) const {
    return {named.part(std::span(parameters_)), heir_, step, steps_per_epoch};
  }

 private:
  std::vector<float>& parameters_;
  std::shared_ptr<std::vector<float>> heir_;
};

/// Under linear rules alone the MAP state is a step function of the weights, so its true derivative is of no use.
bool weights_get_no_slope(std::span<const rules::Rule> rules, const TrainingSettings& settings) {
  const bool on_prediction =
      settings.loss == LossKind::binary_cross_entropy || settings.loss == LossKind::squared_error;
  return on_prediction && !settings.weights.frozen && settings.perturbation < 1 && count_weighted(rules) > 1 &&
         std::ranges::none_of(rules, &rules::Rule::squared);
}

class Trainer {
 public:
  Trainer(const Shard& shard, const Networks& networks, const TrainingSettings& settings, const TrainingHooks& hooks,
          mpi::Group& group, TrainingState& state, Seconds& seconds)
      : shard_(shard),
        networks_(networks),
        settings_(settings),
        hooks_(hooks),
        group_(group),
        state_(state),
        seconds_(seconds),
        steps_per_epoch_(shard.plan.steps_per_epoch()),
        steps_(steps_per_epoch_ * settings.epochs),
        gradient_(shard, networks, settings, group) {}

  bool run() {
    const auto start = derive_key(derive_key(steps_, state_.step), state_.parameters.hash());
    mpi::require_same(group_, derive_key(start, derive_key(settings_.seed, index(settings_.loss))),
                      "model or settings differ");
    std::erase_if(state_.warm,
                  [&](const auto& entry) { return !std::ranges::binary_search(shard_.plan.owned, entry.first); });
    while (!finished()) {
      Tally& tally = step();
      account(tally);
      record();
      const bool stop = tally[Tally::stop_requests] > 0 && !finished();
      if (stop || tally[Tally::checkpoint_requests] > 0) save();
      if (stop) return false;
    }
    return true;
  }

 private:
  bool finished() const { return state_.step >= steps_ || state_.settled; }
  double epoch() const { return static_cast<double>(state_.step) / static_cast<double>(steps_per_epoch_); }

  Tally& step() {
    Tally& tally = gradient_.compute(state_, seconds_);
    if (hooks_.wants_stop && hooks_.wants_stop()) ++tally[Tally::stop_requests];
    if (hooks_.wants_checkpoint && hooks_.wants_checkpoint(state_.step + 1)) ++tally[Tally::checkpoint_requests];

    Stopwatch clock;
    group_.sum(tally.all());
    seconds_.communicate += clock.lap();
    // Every rank has the same sum, and taking the networks' step costs less than waiting for it to be broadcast.
    update_networks(networks_, settings_, tally, steps_, state_);
    if (group_.root()) update_weights(shard_.rules, networks_, settings_, tally, steps_, state_);
    seconds_.update += clock.lap();
    group_.broadcast({std::as_writable_bytes(std::span(state_.parameters.weights)),
                      std::as_writable_bytes(std::span(&state_.settled, 1))});
    share_statistics();
    seconds_.communicate += clock.lap();
    ++state_.step;
    return tally;
  }

  void share_statistics() {
    for (const auto& named : networks_.all()) {
      const auto own = named.part(std::span(state_.parameters.network));
      const auto statistics = own.subspan(named.network->descended_count(), named.network->statistics_count());
      if (!statistics.empty()) group_.broadcast(statistics);
    }
  }

  void account(Tally& tally) {
    const auto examples = static_cast<std::uint64_t>(tally[Tally::examples]);
    state_.recent_loss += tally.loss();
    state_.recent_examples += examples;
    state_.counts.add({tally[Tally::solves], tally[Tally::sweeps], tally[Tally::not_converged]});
    if ((state_.step - 1) % steps_per_epoch_ == 0) state_.left_out = 0;
    if (tally[Tally::left_out] > 0) leave_out(tally[Tally::left_out]);
    if (!hooks_.progress) return;
    const double loss = tally.loss() / static_cast<double>(std::max<std::uint64_t>(examples, 1));
    hooks_.progress({state_.step, steps_, epoch(), loss, examples});
  }

  void leave_out(std::int64_t count) {
    state_.left_out += count;
    for (const auto& [example, conflict] : gradient_.take_left_out()) {
      if (named_.size() == kMostNamedExamples || std::ranges::count(named_, example) > 0 || !hooks_.warn) continue;
      named_.push_back(example);
      hooks_.warn(fmt::format("{} is left out, because its labels break hard rules:{}", shard_.name(*example),
                              shard_.list_rows(*example, conflict)));
    }
    if (static_cast<double>(state_.left_out) > kMostLeftOut * static_cast<double>(shard_.independent_examples)) {
      throw SolveError(
          "the labels of at least {} of the {} training examples break hard rules, which is over 1%; mend "
          "the labels, or give those rules a weight",
          state_.left_out, shard_.independent_examples);
    }
  }

  void record() {
    const auto due = [&](std::uint64_t period) {
      return finished() || state_.step % std::max<std::uint64_t>(period, 1) == 0;
    };
    const std::uint64_t record_period = std::max<std::uint64_t>(steps_ / kRecords, 1);
    const bool validates = hooks_.validation_score && due(steps_per_epoch_ * settings_.validate_every);
    if (!validates && !due(record_period)) return;
    if (group_.size() > 1) mpi::require_same(group_, state_.parameters.hash(), "arithmetic differs");
    const auto examples = static_cast<double>(std::max<std::uint64_t>(std::exchange(state_.recent_examples, 0), 1));
    Record record{state_.step, epoch(),  std::exchange(state_.recent_loss, 0) / examples,
                  kNoScore,    kNoScore, state_.parameters.weights};
    if (hooks_.training_score && due(record_period * (steps_ / record_period / kTrainingScores + 1))) {
      record.training_score = hooks_.training_score(state_.parameters).value;
    }
    if (validates) {
      const auto [value, merit] = hooks_.validation_score(state_.parameters);
      record.validation_score = value;
      if (!state_.best || merit >= state_.best_merit) {
        state_.best = state_.parameters;
        state_.best_merit = merit;
      }
    }
    state_.history.push_back(std::move(record));
  }

  void save() {
    if (!hooks_.save) return;
    auto own = std::exchange(state_.warm, gather_warm_starts(state_.warm, group_));
    hooks_.save(state_);
    state_.warm = std::move(own);
  }

  const Shard& shard_;
  const Networks& networks_;
  const TrainingSettings& settings_;
  const TrainingHooks& hooks_;
  mpi::Group& group_;
  TrainingState& state_;
  Seconds& seconds_;
  std::uint64_t steps_per_epoch_;
  std::uint64_t steps_;
  BatchGradient gradient_;
  std::vector<const Example*> named_;
};

}  // namespace

ShardOptions training_shard_options(const TrainingSettings& settings) {
  const auto loss = loss_of(settings);
  return {.batch = settings.batch,
          .block = settings.block,
          .truth = true,
          .latent_problems = loss.needs_latent,
          .map_problems = loss.needs_map};
}

bool train(const Shard& shard, const Networks& networks, const TrainingSettings& settings, const TrainingHooks& hooks,
           mpi::Group& group, TrainingState& state, Seconds& seconds) {
  if (hooks.warn && group.root() && weights_get_no_slope(shard.rules, settings)) {
    hooks.warn(
        "no rule is squared, so the prediction does not change with a small change of the weights, and this loss "
        "cannot learn them; square the rules, or set perturbation to about 3");
  }
  const Loan loan(state.parameters.network);
  for (const auto& named : networks.all()) {
    named.network->begin_training(loan.of(named, state.step, shard.plan.steps_per_epoch()));
  }
  const bool finished = Trainer(shard, networks, settings, hooks, group, state, seconds).run();
  for (const auto& named : networks.all()) named.network->end_training();
  return finished;
}

}  // namespace deephinge::learn
