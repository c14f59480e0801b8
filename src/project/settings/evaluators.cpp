// The evaluations that a model file asks for, with PSL's options for them.
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "deephinge/base/suggest.hpp"
#include "deephinge/project/settings.hpp"
#include "psl_options.hpp"
#include "table.hpp"

namespace deephinge::project {
namespace {

/// In the order of learn::EvaluatorKind.
const std::vector<std::string> kEvaluators{"CategoricalEvaluator", "DiscreteEvaluator", "ContinuousEvaluator",
                                           "AUCEvaluator"};

/// Argument positions from 0, separated by colons; a negative one counts from the end.
std::vector<std::size_t> parse_positions(const Option& option, const rules::Predicate& predicate) {
  std::vector<std::size_t> positions;
  const auto arity = static_cast<int>(predicate.arity());
  for (const auto part : absl::StrSplit(option.value, ':')) {
    int position = 0;
    if (!absl::SimpleAtoi(part, &position) || position < -arity || position >= arity) {
      throw InputError(option.where, "'{}' must list argument positions of {}, from 0 to {}, with colons between",
                       option.value, predicate.name, arity - 1);
    }
    positions.push_back(position < 0 ? position + arity : position);
  }
  return positions;
}

/// `options` are all that apply, the most particular having replaced the others.
NamedEvaluator make_evaluator(const Evaluation& evaluation, PredicateId id, const rules::Predicate& predicate,
                              const Options& options) {
  auto prefix = plain_name(evaluation.evaluator);
  if (!prefix.ends_with("evaluator")) prefix += "evaluator";
  const auto known = std::ranges::find(kEvaluators, prefix, plain_name);
  if (known == kEvaluators.end()) {
    throw InputError(evaluation.where, "unknown evaluator '{}'{}", evaluation.evaluator,
                     did_you_mean(prefix, kEvaluators));
  }
  learn::Evaluator evaluator{.kind = static_cast<learn::EvaluatorKind>(known - kEvaluators.begin()),
                             .predicate = id,
                             .category_positions = {predicate.arity() - 1},
                             .include_observed = find_flag(options, "eval.includeobs").value_or(false),
                             .close_truth = find_flag(options, "eval.closetruth").value_or(false)};
  for (const auto& [name, option] : options) {
    if (name == prefix + ".categoryindexes") evaluator.category_positions = parse_positions(option, predicate);
    if (name == prefix + ".groupindexes") evaluator.group_positions = parse_positions(option, predicate);
    if (name == prefix + ".threshold" && !absl::SimpleAtod(option.value, &evaluator.threshold)) {
      throw InputError(option.where, "{} must be a number; found '{}'", name, option.value);
    }
    if (name != prefix + ".representative") continue;
    evaluator.representative = option.value;
    try {
      learn::representative(evaluator, learn::evaluate(evaluator, {}, {}, {}));
    } catch (const InputError& error) {
      throw InputError(option.where, "{}", error.what());
    }
  }
  return {prefix.substr(0, prefix.size() - std::string_view("evaluator").size()), evaluator};
}

}  // namespace

std::vector<NamedEvaluator> resolve_evaluators(const Config& config, Phase phase, const Warn& warn) {
  std::vector<NamedEvaluator> evaluators;
  for (const auto id : config.schema.ids()) {
    for (const auto& evaluation : config[id].evaluations) {
      for (const auto& [name, option] : evaluation.options) {
        if (std::ranges::count(options_read_elsewhere(), name) > 0) continue;
        warn(fmt::format("{}: unknown option '{}' is ignored{}", option.where.text(), name,
                         did_you_mean(name, options_read_elsewhere())));
      }
      Options options = evaluation.options;
      options.merge(config.options_of(phase));
      evaluators.insert(evaluation.primary ? evaluators.begin() : evaluators.end(),
                        make_evaluator(evaluation, id, config.schema[id], options));
    }
  }
  return evaluators;
}

}  // namespace deephinge::project
