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

}  // namespace

Predictor::Predictor(const Project& project, Phase phase, data::Split split, bool learned, const Context& context)
    : project_(project),
      context_(context),
      phase_(phase),
      split_(split),
      written_(project.rules(phase, learned)),
      learned_rules_(learned && (phase != Phase::infer || !project.settings(phase).clear_rules)
                         ? project.rules(Phase::learn).size()
                         : 0),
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
  double largest = 0;
  for (const double weight : weights) largest = std::max(largest, weight);
  const double unit = settings.normalise && largest > 0 ? largest : 1;
  for (std::size_t rule = 0; rule < weights.size(); ++rule) {
    if (settings.relax && !written_[rule].weight) {
      weights[rule] = std::max(unit, settings.relax_multiplier * (settings.normalise ? unit : largest));
    }
  }
  return weights;
}

learn::Inference Predictor::infer(const learn::Parameters& parameters, learn::Seconds& seconds,
                                  const learn::InferenceHooks& hooks) const {
  return learn::infer(shard_, project_.networks(), {weights(parameters), parameters.network},
                      project_.settings(phase_).inference, hooks, context_.group, seconds);
}

data::Table Predictor::own_rows(PredicateId id, data::Partition partition) const {
  const data::Part part{static_cast<std::size_t>(context_.group.rank()),
                        static_cast<std::size_t>(context_.group.size())};
  return project_.source().table(split_, id, partition, part);
}

void Predictor::evaluate_predicate(PredicateId id, const learn::Inference& inference, const PredictionSink& sink,
                                   std::size_t piece_rows, std::span<Metric> metrics) const {
  std::vector<std::size_t> chosen;
  bool needs_observed = false;
  for (std::size_t i = 0; i < evaluators_.size(); ++i) {
    const auto& evaluator = evaluators_[i].evaluator;
    if (evaluator.predicate != id) continue;
    chosen.push_back(i);
    needs_observed = needs_observed || evaluator.include_observed;
    if (!learn::works_in_pieces(evaluator)) piece_rows = learn::kOnePiece;
  }
  if (!sink && chosen.empty()) return;

  auto& group = context_.group;
  std::vector own(3, data::Table{.arity = project_.schema()[id].arity()});
  own[0] = learn::own_predictions(shard_, inference, id);
  if (needs_observed) own[1] = own_rows(id, data::Partition::observations);
  if (!chosen.empty()) own[2] = own_rows(id, data::Partition::truth);
  std::optional<bool> matched;
  const auto take = [&](std::span<const data::Table> piece) {
    const auto& [predictions, observed, truth] = std::tie(piece[0], piece[1], piece[2]);
    if (sink && !predictions.empty()) sink(id, predictions);
    if (truth.empty()) return;
    matched = matched == true || data::share_an_atom(predictions, truth, project_.schema()[id].types, *shard_.symbols);
    for (const auto i : chosen) {
      auto metric = measure(project_.schema(), evaluators_[i], predictions, observed, truth);
      if (metrics[i].figures.empty()) {
        metrics[i] = std::move(metric);
        continue;
      }
      auto& accuracy = metrics[i].figures.front();
      learn::join_piece(accuracy, metrics[i].samples, metric.figures.front(), std::move(metric.samples));
      metrics[i].score = {accuracy.value, accuracy.value};
    }
  };
  learn::for_each_sorted_piece(std::move(own), project_.schema()[id], *shard_.symbols, piece_rows, group, take);
  if (matched == false && !needs_observed) {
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

void Predictor::require_truth() const {
  std::int64_t rows = 0;
  for (const auto& named : evaluators_) {
    rows += static_cast<std::int64_t>(own_rows(named.evaluator.predicate, data::Partition::truth).size());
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
