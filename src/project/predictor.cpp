#include "deephinge/project/predictor.hpp"

#include <algorithm>

#include "deephinge/data/sort.hpp"
#include "deephinge/learn/rule_weights.hpp"

namespace deephinge::project {
namespace {

/// Hard rules become weighted ones; Predictor::weights gives them their true weight.
std::vector<rules::Rule> relaxed(std::vector<rules::Rule> rules, const Settings& settings) {
  for (auto& rule : rules) {
    if (!settings.relax || rule.weight) continue;
    rule.weight = 1;
    rule.squared = settings.relax_squared;
  }
  return rules;
}

/// Adds the evaluation of a later piece.
void join_metric(Metric& whole, Metric piece) {
  if (whole.figures.empty()) {
    whole = std::move(piece);
    return;
  }
  auto& accuracy = whole.figures.front();
  learn::join_piece(accuracy, whole.samples, piece.figures.front(), std::move(piece.samples));
  whole.score = {accuracy.value, accuracy.value};
}

}  // namespace

Predictor::Predictor(const Project& project, Phase phase, data::Split split, bool learned, const Context& context)
    : project_(project),
      context_(context),
      phase_(phase),
      split_(split),
      written_(project.rules(phase, learned)),
      learned_rules_(project.learned_rules(phase, learned)),
      evaluators_(resolve_evaluators(project.config(), phase, context.warn)),
      shard_(project.load(phase, split, relaxed(written_, project.settings(phase)), {}, context)) {}

std::vector<double> Predictor::weights(const learn::Parameters& parameters) const {
  auto weights = learn::written_weights(written_);
  std::copy_n(parameters.weights.begin(), learned_rules_, weights.begin());
  const auto& settings = project_.settings(phase_);
  const auto is_weighted = [](const rules::Rule& rule) { return rule.weight.has_value(); };
  if (settings.normalise && std::ranges::count(weights, 0.0) == std::ssize(weights) &&
      std::ranges::any_of(written_, is_weighted)) {
    context_.warn("every weight is 0, so as in PSL all are taken as 1");
    std::ranges::transform(written_, weights.begin(), is_weighted);
  }
  if (!settings.relax || weights.empty()) return weights;
  const double unit = settings.weight_unit(weights);
  const double heavy =
      std::max(unit, settings.relax_multiplier * (settings.normalise ? unit : std::ranges::max(weights)));
  for (std::size_t rule = 0; rule < weights.size(); ++rule) {
    if (!written_[rule].weight) weights[rule] = heavy;
  }
  return weights;
}

learn::Inference Predictor::infer(const learn::Parameters& parameters, learn::Seconds& seconds,
                                  const learn::InferenceHooks& hooks) const {
  return learn::infer(shard_, project_.networks(), {weights(parameters), parameters.network},
                      project_.settings(phase_).inference, hooks, context_.group, seconds);
}

learn::Inference Predictor::predict(const learn::Parameters& parameters, learn::Seconds& seconds) const {
  const auto progress = [&](double done) { context_.report({"inferring", done}); };
  auto inference = infer(parameters, seconds, {.progress = progress});
  const auto& found = inference.certificate;
  if (found.status == solve::Status::infeasible) return inference;
  if (found.untouched > 0) {
    context_.warn(fmt::format("{} targets are in no ground rule that can be violated, and are 0", found.untouched));
  }
  if (found.undecoded > 0) {
    context_.warn(fmt::format("{} examples could not be decoded, and keep their continuous values", found.undecoded));
  }
  return inference;
}

std::vector<std::size_t> Predictor::evaluators_of(PredicateId id) const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < evaluators_.size(); ++i) {
    if (evaluators_[i].evaluator.predicate == id) positions.push_back(i);
  }
  return positions;
}

bool Predictor::counts_observed(PredicateId id) const {
  return std::ranges::any_of(evaluators_of(id),
                             [&](std::size_t i) { return evaluators_[i].evaluator.include_observed; });
}

Predictor::Evidence Predictor::evidence_of(PredicateId id) const {
  if (const auto kept = kept_.find(id); kept != kept_.end()) return kept->second;
  const data::Part part{static_cast<std::size_t>(context_.group.rank()),
                        static_cast<std::size_t>(context_.group.size())};
  const auto rows = [&](data::Partition partition, bool wanted) {
    return wanted ? project_.source().table(split_, id, partition, part) : data::Table{project_.schema()[id].arity()};
  };
  return {rows(data::Partition::observations, counts_observed(id)),
          rows(data::Partition::truth, !evaluators_of(id).empty())};
}

void Predictor::evaluate_predicate(PredicateId id, const learn::Inference& inference, const PredictionSink& sink,
                                   std::size_t piece_rows, std::span<Metric> metrics) const {
  const auto chosen = evaluators_of(id);
  if (!sink && chosen.empty()) return;
  for (const auto i : chosen) {
    if (!learn::works_in_pieces(evaluators_[i].evaluator)) piece_rows = learn::kOnePiece;
  }
  auto evidence = evidence_of(id);
  std::vector<data::Table> own;
  own.push_back(learn::own_predictions(shard_, inference, id));
  own.push_back(std::move(evidence.observed));
  own.push_back(std::move(evidence.truth));

  std::optional<bool> matched;
  const auto take = [&](std::span<const data::Table> piece) {
    const auto& [predictions, observed, truth] = std::tie(piece[0], piece[1], piece[2]);
    if (sink && !predictions.empty()) sink(id, predictions);
    if (truth.empty()) return;
    matched = matched == true || data::share_an_atom(predictions, truth, project_.schema()[id].types, *shard_.symbols);
    for (const auto i : chosen) {
      join_metric(metrics[i], measure(project_.schema(), evaluators_[i], predictions, observed, truth));
    }
  };
  learn::for_each_sorted_piece(std::move(own), project_.schema()[id], *shard_.symbols, piece_rows, context_.group,
                               take);
  if (matched == false && !counts_observed(id)) {
    context_.warn(fmt::format("none of the {} truth of {} is about a target, so its scores mean nothing", name(split_),
                              project_.schema()[id].name));
  }
}

std::vector<Metric> Predictor::evaluate(const learn::Inference& inference, const PredictionSink& sink,
                                        std::size_t piece_rows) const {
  std::vector<Metric> metrics(evaluators_.size());
  for (const auto id : project_.schema().ids()) evaluate_predicate(id, inference, sink, piece_rows, metrics);
  std::erase_if(metrics, [](const Metric& metric) { return metric.figures.empty(); });
  return metrics;
}

void Predictor::require_truth() {
  std::int64_t rows = 0;
  for (const auto id : project_.schema().ids()) {
    rows += std::ssize(kept_.emplace(id, evidence_of(id)).first->second.truth);
  }
  context_.group.sum(std::span(&rows, 1));
  if (rows == 0) throw InputError("the {} split has no truth for any evaluation", name(split_));
}

learn::Score Predictor::score(const learn::Inference& inference) const {
  const auto metrics = evaluate(inference);
  auto score = metrics.empty() ? learn::Score() : metrics.front().score;
  context_.group.broadcast(std::span(&score, 1));
  return score;
}

void count_loading(const learn::Shard& shard, learn::Seconds& seconds) {
  seconds.load += shard.load_seconds;
  seconds.ground += shard.ground_seconds;
}

Metric measure(const rules::Schema& schema, const NamedEvaluator& named, const data::Table& predictions,
               const data::Table& observed, const data::Table& truth) {
  Metric metric{schema[named.evaluator.predicate].name, named.name};
  metric.figures = learn::evaluate(named.evaluator, predictions, observed, truth, &metric.samples);
  const auto& figure = learn::representative(named.evaluator, metric.figures);
  metric.score = {figure.value, figure.lower_is_better ? -figure.value : figure.value};
  return metric;
}

void require_optimal(const learn::Certificate& certificate) {
  if (certificate.status == solve::Status::infeasible) {
    throw SolveError("the model is infeasible: these hard ground rules cannot all hold:{}", certificate.conflict);
  }
  if (certificate.status == solve::Status::not_converged) {
    throw SolveError(
        "inference did not converge (gap {:.2g}, violation {:.2g}); raise max-sweeps, or loosen gap and violation",
        certificate.gap, certificate.max_violation);
  }
}

}  // namespace deephinge::project
