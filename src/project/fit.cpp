#include "deephinge/project/fit.hpp"

#include <algorithm>

#include "deephinge/base/stopwatch.hpp"
#include "deephinge/learn/rule_weights.hpp"
#include "deephinge/neural/instruction_set.hpp"
#include "deephinge/project/stored_model.hpp"
#include "fit_by_search.hpp"

namespace deephinge::project {
namespace {

/// How many training examples give each score on the curve. A MAP state can cost far more than a step's latent state,
/// so a short run scores fewer.
std::size_t scored_examples(std::size_t examples, std::size_t epochs) {
  return std::clamp<std::size_t>(examples * epochs / 1000, 32, 200);
}

/// All that a resumed run must have in common with the first.
std::vector<std::string> identity_of(const Project& project, const learn::Shard& shard,
                                     const std::optional<Predictor>& validator) {
  std::vector<std::string> lines{fmt::format("rules = {}", shard.rules.size())};
  for (std::size_t i = 0; i < shard.rules.size(); ++i) {
    lines.push_back(fmt::format("rule {} = {}", i + 1, shard.rules[i].with_weight(shard.rules[i].weight.value_or(0))));
  }
  for (const auto& [name, network] : project.config().networks) {
    lines.push_back(fmt::format("layers of {} = {}", name, network.spec.layers.size()));
    for (std::size_t i = 0; const auto& layer : network.spec.layers) {
      lines.push_back(fmt::format("layer {} of {} = kind {}, size {}, kernel {}, stride {}, padding {}, rate {}", ++i,
                                  name, index(layer.kind), layer.size, layer.kernel, layer.stride, layer.padding,
                                  layer.rate));
    }
  }
  std::ranges::copy(describe_training(project.settings(Phase::learn)), std::back_inserter(lines));
  lines.push_back(fmt::format("training examples in the dataset = {}", shard.independent_examples));
  lines.push_back(
      fmt::format("validation examples in the dataset = {}", validator ? validator->shard().independent_examples : 0));
  lines.push_back(fmt::format("fingerprint of the dataset = {:016x}", shard.fingerprint));
  return lines;
}

learn::Shard load_training(const Project& project, const Context& context) {
  const auto options = learn::training_shard_options(project.settings(Phase::learn).training);
  auto shard = project.load(Phase::learn, data::Split::train, project.rules(Phase::learn), options, context);
  require_trainable(project, shard, context);
  return shard;
}

class Fitter {
 public:
  Fitter(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds)
      : project_(project),
        options_(options),
        context_(context),
        seconds_(seconds),
        settings_(project.settings(Phase::learn)),
        evaluators_(resolve_evaluators(project.config(), Phase::learn, context.warn)),
        shard_(load_training(project, context)),
        validator_(load_validator(project, context)),
        identity_(identity_of(project, shard_, validator_)) {
    count_loading(shard_, seconds);
    if (validator_) count_loading(validator_->shard(), seconds);
  }

  Fit run() {
    warn_of_idle_ranks();
    auto state = first_state();
    const bool finished =
        learn::train(shard_, project_.networks(), settings_.training, hooks(), context_.group, state, seconds_);
    if (!finished) {
      throw Interrupted(fmt::format("stopped after step {}{}", state.step,
                                    options_.checkpoint.empty() ? "" : ", with a checkpoint; go on with --resume"));
    }
    state.warm.clear();
    save(state);
    if (state.left_out > 0) {
      context_.warn(fmt::format("training left out {} examples whose labels break hard rules", state.left_out));
    }
    if (state.counts.not_converged > 0) {
      context_.warn(fmt::format("{} of training's {} solves did not reach the tolerance", state.counts.not_converged,
                                state.counts.solves));
    }
    return {settings_.keep_best ? state.best.value_or(state.parameters) : state.parameters,
            std::move(state.history),
            state.counts,
            state.step,
            shard_.independent_examples,
            state.left_out,
            shard_.rules,
            score_name()};
  }

 private:
  std::string score_name() const {
    if (evaluators_.empty()) return {};
    const auto& evaluator = evaluators_.front().evaluator;
    const auto figures = learn::evaluate(evaluator, {}, {}, {});
    return fmt::format("{} of {}", learn::representative(evaluator, figures).name,
                       shard_.schema[evaluator.predicate].name);
  }

  void warn_of_idle_ranks() const {
    const auto ranks = static_cast<std::size_t>(context_.group.size());
    if (shard_.plan.blocks >= ranks) return;
    if (project_.networks().root_only()) {
      return context_.warn("a network has its own optimiser, so only the root works");
    }
    context_.warn(fmt::format(
        "{} of {} ranks are idle: a batch of {} examples has only {} blocks to share out; use a larger batch",
        ranks - shard_.plan.blocks, ranks, shard_.plan.batch, shard_.plan.blocks));
  }

  /// Off the simplex, a config of PSL's starts as PSL does: with the weights divided by the largest.
  std::vector<double> first_weights(std::vector<double> weights) const {
    const auto& settings = settings_.training.weights;
    if (!project_.config().training && !settings.simplex && !settings.frozen) {
      const double unit = settings_.weight_unit(weights);
      for (auto& weight : weights) weight /= unit;
    }
    return learn::starting_weights(shard_.rules, std::move(weights), settings);
  }

  learn::TrainingState first_state() const {
    auto& group = context_.group;
    std::int64_t stored = group.root() && options_.resume && std::filesystem::exists(options_.checkpoint) ? 1 : 0;
    group.sum(std::span(&stored, 1));
    if (stored == 0) {
      if (options_.resume) context_.note("there is no checkpoint yet, so training starts from the beginning");
      auto parameters = options_.start ? *options_.start : initial_parameters(project_);
      parameters.weights = first_weights(std::move(parameters.weights));
      group.broadcast(std::span(parameters.network));
      return {.parameters = std::move(parameters)};
    }
    auto [instruction_set, state] = load_checkpoint(options_.checkpoint, project_, identity_);
    if ((group.common_bits(neural::supported_instruction_sets()) & instruction_set) != 0) {
      neural::restrict_instruction_sets(instruction_set);
    } else {
      context_.warn(
          "these processors lack the checkpoint's instruction set, so the last bits will differ from those of an "
          "uninterrupted run");
    }
    context_.note(fmt::format("resuming after step {}", state.step));
    return std::move(state);
  }

  void save(const learn::TrainingState& state) {
    if (context_.group.root() && !options_.checkpoint.empty()) {
      if (!std::exchange(saved_, true) && options_.before_first_checkpoint) options_.before_first_checkpoint();
      save_checkpoint(options_.checkpoint, project_, identity_, state);
    }
    since_checkpoint_.lap();
  }

  learn::TrainingHooks hooks() {
    learn::TrainingHooks hooks{.wants_stop = context_.wants_stop, .warn = context_.warn_here};
    if (validator_) hooks.validation_score = [this](const auto& parameters) { return validation_score(parameters); };
    if (options_.score_training && !evaluators_.empty()) {
      hooks.training_score = [this](const auto& parameters) { return training_score(parameters); };
    }
    if (context_.progress) hooks.progress = [this](const auto& progress) { show(progress); };
    if (options_.checkpoint.empty()) return hooks;
    hooks.save = [this](const auto& state) { save(state); };
    hooks.wants_checkpoint = [this](std::uint64_t step) {
      return (settings_.checkpoint_steps > 0 && step % settings_.checkpoint_steps == 0) ||
             (settings_.checkpoint_seconds > 0 && since_checkpoint_.seconds() >= settings_.checkpoint_seconds);
    };
    return hooks;
  }

  learn::Score validation_score(const learn::Parameters& parameters) const {
    const auto inference = validator_->infer(parameters, seconds_);
    require_optimal(inference.certificate);
    return validator_->score(inference);
  }

  learn::Score training_score(const learn::Parameters& parameters) const {
    auto settings = settings_.inference;
    settings.gap = settings.violation = settings_.training.tolerance;
    settings.polish = false;
    auto& group = context_.group;
    const auto sample = scored_examples(shard_.plan.examples, settings_.training.epochs);
    const auto inference =
        learn::infer(shard_, project_.networks(), parameters, settings, {.sample = sample}, group, seconds_);
    const auto predicate = evaluators_.front().evaluator.predicate;
    const auto predictions = learn::gather_predictions(shard_, inference, predicate, group);
    const auto truth = learn::gather_truth(shard_, inference, predicate, group);
    auto score =
        truth.empty() ? learn::Score() : measure(shard_.schema, evaluators_.front(), predictions, {}, truth).score;
    group.broadcast(std::span(&score, 1));
    return score;
  }

  void show(const learn::TrainingProgress& progress) {
    constexpr double kSmoothing = 0.05;
    shown_loss_ +=
        (shown_examples_ == 0 || shard_.plan.steps_per_epoch() == 1 ? 1 : kSmoothing) * (progress.loss - shown_loss_);
    shown_examples_ += progress.examples;
    context_.progress(
        {"training", static_cast<double>(progress.step) / static_cast<double>(progress.steps),
         fmt::format("epoch {:.2f} of {}, loss {:.4g}, {:.0f} examples/s", progress.epoch, settings_.training.epochs,
                     shown_loss_, static_cast<double>(shown_examples_) / since_start_.seconds())});
  }

  const Project& project_;
  const FitOptions& options_;
  const Context& context_;
  learn::Seconds& seconds_;
  const Settings& settings_;
  std::vector<NamedEvaluator> evaluators_;
  learn::Shard shard_;
  std::optional<Predictor> validator_;
  std::vector<std::string> identity_;
  Stopwatch since_start_;
  Stopwatch since_checkpoint_;
  bool saved_ = false;
  double shown_loss_ = 0;
  std::uint64_t shown_examples_ = 0;
};

}  // namespace

void require_trainable(const Project& project, const learn::Shard& shard, const Context& context) {
  if (shard.plan.examples == 0) {
    throw InputError("there is nothing to train on: the training data has no targets or entities");
  }
  if (shard.labels > 0) return;
  for (const auto id : project.schema().ids()) {
    const auto truth = project.source().table(data::Split::train, id, data::Partition::truth, {});
    if (truth.empty()) continue;
    throw InputError(project.source().locate(data::Split::train, id, data::Partition::truth, 0),
                     "none of the training truth, such as {}, is about a target; compare its ids with the targets'",
                     data::atom_text(project.schema()[id].name, truth[0], project.source().symbols()));
  }
  context.warn("the training data has no truth, so only the rules shape what is learned");
}

std::optional<Predictor> load_validator(const Project& project, const Context& context) {
  std::optional<Predictor> validator;
  if (project.source().has(data::Split::validation) &&
      !resolve_evaluators(project.config(), Phase::learn, context.warn).empty()) {
    validator.emplace(project, Phase::validation, data::Split::validation, true, context).require_truth();
  }
  return validator;
}

Fit fit(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds) {
  if (project.settings(Phase::learn).search.kind != learn::SearchKind::none) {
    return fit_by_search(project, options, context, seconds);
  }
  return Fitter(project, options, context, seconds).run();
}

}  // namespace deephinge::project
