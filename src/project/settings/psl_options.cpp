#include "psl_options.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "table.hpp"

namespace deephinge::project {
namespace {

std::pair<std::string, std::string> translate_learner(const Option& option) {
  const auto learner = plain_name(option.value);
  for (const auto& loss : loss_names()) {
    if (learner == plain_name(loss)) return {"loss", loss};
  }
  for (const auto& search : search_names().subspan(1)) {
    if (learner == plain_name(search) + "search") return {"search", search};
  }
  throw InputError(option.where,
                   "the learner '{}' is not supported; use StructuredPerceptron, Energy, BinaryCrossEntropy, "
                   "SquaredError, GridSearch, RandomGridSearch, GuidedRandomGridSearch or ContinuousRandomGridSearch",
                   option.value);
}

}  // namespace

std::optional<std::vector<std::pair<std::string, std::string>>> translate_psl_option(const std::string& name,
                                                                                     const Option& option) {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  const auto is_on = [&] { return find_flag({{name, option}}, name).value(); };
  if (name == "runtime.learn.method") return Pairs{translate_learner(option)};
  if (name == "random.seed") return Pairs{{"seed", option.value.substr(option.value.starts_with('-') ? 1 : 0, 15)}};
  if (name == "gradientdescent.numsteps") {
    std::uint32_t steps = 0;
    if (!absl::SimpleAtoi(option.value, &steps)) {
      throw InputError(option.where, "{} must be a whole number from 0", name);
    }
    return Pairs{{"epochs", std::to_string(std::uint64_t{steps} + 2)}};
  }
  if (name == "gradientdescent.runfulliterations") return is_on() ? Pairs{{"weights.settled", "0"}} : Pairs();
  if (name == "gradientdescent.movementbreak") return is_on() ? Pairs() : Pairs{{"weights.settled", "0"}};
  if (name == "gradientdescent.clipweightgradient") return is_on() ? Pairs() : Pairs{{"weights.clip", "1e30"}};
  if (name == "gradientdescent.scalestepsize") return Pairs{{"weights.schedule", is_on() ? "inverse" : "constant"}};
  if (name == "gradientdescent.extension" || name == "gradientdescent.symbolicweightupdate") {
    const auto method = plain_name(option.value);
    if (method == "mirrordescent") return Pairs{{"weights.update", "mirror"}};
    if (method == "projectedgradient") return Pairs{{"weights.update", "projected"}};
    if (method == "none" || method == "gradientdescent") {
      return Pairs{{"weights.update", "projected"}, {"weights.simplex", "false"}};
    }
    throw InputError(option.where, "{} must be MIRROR_DESCENT, PROJECTED_GRADIENT or NONE; found '{}'", name,
                     option.value);
  }
  return {};
}

std::span<const std::string> options_read_elsewhere() {
  static const std::vector<std::string> names{"runtime.db.intids",
                                              "runtime.learn",
                                              "runtime.validation",
                                              "runtime.inference",
                                              "runtime.learn.output.model",
                                              "runtime.learn.output.model.path",
                                              "runtime.inference.output.results.dir",
                                              "runtime.inference.output.groundrules",
                                              "runtime.inference.output.groundrules.path",
                                              "eval.includeobs",
                                              "eval.closetruth",
                                              "categoricalevaluator.categoryindexes",
                                              "categoricalevaluator.groupindexes",
                                              "categoricalevaluator.defaultpredicate",
                                              "categoricalevaluator.representative",
                                              "discreteevaluator.threshold",
                                              "discreteevaluator.representative",
                                              "continuousevaluator.representative",
                                              "aucevaluator.threshold",
                                              "aucevaluator.representative"};
  return names;
}

std::optional<std::string_view> fixed_psl_value(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kFixed{
      {{"inference.skip", "false"},
       {"weightlearning.randomweights", "false"},
       {"gradientdescent.normbreak", "false"},
       {"gradientdescent.objectivebreak", "false"},
       {"gradientdescent.maxgradientnorm", "Infinity"},
       {"runtime.inference.output.results", "true"},
       {"runtime.output.atoms.all", "false"}}};
  for (const auto& [option, value] : kFixed) {
    if (option == name) return value;
  }
  return {};
}

bool is_java_option(std::string_view name) {
  constexpr std::array kPrefixes{"admm",
                                 "dualbcd",
                                 "duallcqp",
                                 "reasoner.",
                                 "sgd",
                                 "dcd",
                                 "gurobi",
                                 "streaming",
                                 "memorytermstore.",
                                 "grounding.",
                                 "parallel.",
                                 "postgres.",
                                 "rdbmsdatabase.",
                                 "log4j.",
                                 "runtime.db.",
                                 "runtime.log.",
                                 "runtime.inference.method",
                                 "runtime.inference.commit",
                                 "weightlearning.inference",
                                 "minimizer.",
                                 "inference.initialvalue",
                                 "atomstore.",
                                 "executablereasoner.",
                                 "memoryvariabletermstore.",
                                 "modelpredicate.",
                                 "predicate.deep.",
                                 "git.",
                                 "project.version",
                                 "runtime.help",
                                 "runtime.version",
                                 "gpp",
                                 "hyperband.",
                                 "pairedduallearner.",
                                 "gradientdescent.normtolerance",
                                 "gradientdescent.objectivetolerance",
                                 "gradientdescent.stoppinggradientnorm",
                                 "runtimestats."};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace deephinge::project
