#include "fit_by_search.hpp"

#include <algorithm>

#include "deephinge/learn/rule_weights.hpp"

namespace deephinge::project {
namespace {

/// Gives the weighted rules these weights, in turn.
void place_weights(std::span<const rules::Rule> rules, std::span<const double> weights, double unit,
                   learn::Parameters& parameters) {
  for (std::size_t rule = 0, next = 0; rule < rules.size(); ++rule) {
    if (rules[rule].weight) parameters.weights[rule] = weights[next++] / unit;
  }
}

}  // namespace

void require_searchable(const Project& project, const Context& context) {
  if (count_weighted(project.rules(Phase::learn)) == 0) {
    throw InputError("a search needs a weighted rule, and the model has none");
  }
  if (resolve_evaluators(project.config(), Phase::learn, context.warn).empty()) {
    throw InputError("a search needs an evaluation to go by; give a predicate 'evaluations', or use --eval");
  }
}

Fit fit_by_search(const Project& project, const FitOptions& options, const Context& context, learn::Seconds& seconds) {
  require_searchable(project, context);
  const auto& settings = project.settings(Phase::learn);
  const auto rules = project.rules(Phase::learn);
  Fit fit{.parameters = options.start ? *options.start : untrained_parameters(project), .rules = rules};
  learn::starting_weights(rules, fit.parameters.weights, {});
  Predictor predictor(project, Phase::learn, data::Split::train, true, context);
  predictor.require_truth();
  count_loading(predictor.shard(), seconds);
  const auto merit = [&](std::span<const double> weights, double done) {
    context.report({"searching", done});
    // Scale does not move the MAP state, but the solver's tolerance is absolute for small energies.
    const double largest = std::ranges::max(weights);
    place_weights(rules, weights, largest > 0 ? largest : 1, fit.parameters);
    const auto inference = predictor.infer(fit.parameters, seconds);
    if (inference.certificate.status == solve::Status::infeasible) require_optimal(inference.certificate);
    fit.counts.add(inference.certificate.counts);
    return predictor.score(inference).merit;
  };
  const auto best = learn::search_weights(count_weighted(rules), settings.search, settings.training.seed, merit);
  context.note(fmt::format("the search tried {} sets of weights; the best scored {:.4f} on the training data",
                           best.tried, std::abs(best.merit)));
  place_weights(rules, best.weights, 1, fit.parameters);
  fit.steps = best.tried;
  fit.examples = predictor.shard().independent_examples;
  // A search keeps no checkpoint, and an earlier run's must not outlive its model.
  if (context.group.root() && !options.checkpoint.empty()) std::filesystem::remove(options.checkpoint);
  return fit;
}

}  // namespace deephinge::project
