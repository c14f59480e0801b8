#include "table.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

namespace deephinge::project {
namespace {

/// `member` is a generic function from settings, const or not, to one of their members.
template <class Member>
Binding number(Member member, double least = 0, double most = HUGE_VAL) {
  using Value = std::remove_reference_t<decltype(member(std::declval<Settings&>()))>;
  constexpr bool kWhole = std::is_integral_v<Value>;
  return {fmt::format("a {}number from {}{}", kWhole ? "whole " : "", least,
                      most == HUGE_VAL ? "" : fmt::format(" to {}", most)),
          [=](Settings& settings, std::string_view text) {
            double value = 0;
            if (!absl::SimpleAtod(std::string(text), &value) || !(value >= least && value <= most) ||
                (kWhole ? value != std::floor(value) || value > 0x1p53 : value > 1e30)) {
              return false;
            }
            member(settings) = static_cast<Value>(value);
            return true;
          },
          [=](const Settings& settings) { return fmt::format("{}", member(settings)); }};
}

template <class Member>
Binding flag(Member member) {
  return {"true or false",
          [=](Settings& settings, std::string_view text) {
            const auto word = plain_name(text);
            return absl::SimpleAtob(word == "on" ? "1" : word == "off" ? "0" : std::string(text), &member(settings));
          },
          [=](const Settings& settings) { return fmt::format("{}", member(settings)); }};
}

template <class Member>
Binding choice(Member member, const std::vector<std::string>& names) {
  return {fmt::format("one of {}", fmt::join(names, ", ")),
          [=](Settings& settings, std::string_view text) {
            const auto found = std::ranges::find(names, plain_name(text), plain_name);
            member(settings) = static_cast<std::remove_reference_t<decltype(member(settings))>>(found - names.begin());
            return found != names.end();
          },
          [=](const Settings& settings) { return names[index(member(settings))]; }};
}

template <class Member>
Binding path(Member member) {
  return {"a path",
          [=](Settings& settings, std::string_view text) {
            member(settings) = text;
            return true;
          },
          [=](const Settings& settings) { return member(settings); }};
}

template <class Member>
Binding numbers(Member member) {
  return {"numbers from 0, with colons between",
          [=](Settings& settings, std::string_view text) {
            auto& values = member(settings) = {};
            const std::vector<std::string> parts = absl::StrSplit(std::string(text), absl::ByAnyChar(":,"));
            return std::ranges::all_of(parts, [&](const std::string& part) {
              return absl::SimpleAtod(part, &values.emplace_back()) && values.back() >= 0 && values.back() <= 1e30;
            });
          },
          [=](const Settings& settings) { return fmt::format("{}", fmt::join(member(settings), ":")); }};
}

const std::vector<std::string> kSearches{"none", "grid", "random-grid", "guided-random-grid", "continuous-random-grid"};
const std::vector<std::string> kLosses{"energy", "structured-perceptron", "binary-cross-entropy", "squared-error"};
const std::vector<std::string> kSchedules{"constant", "cosine", "linear", "inverse"};

#define MEMBER(name) ([](auto& settings) -> auto& { return settings.name; })

std::vector<Setting> make_table() {
  using enum Setting::Kind;
  // clang-format off
  return {
    {training, "loss", choice(MEMBER(training.loss), kLosses),
     "What training minimises. A map of this name in the section holds settings for that loss alone.",
     "", "structured-perceptron"},
    {training, "epochs", number(MEMBER(training.epochs), 0, 1e9),
     "Passes over the training examples. PSL's `gradientdescent.numsteps` gives that number plus 2, as PSL runs.", "", "502"},
    {training, "batch", number(MEMBER(training.batch)), "Examples in a step, over all ranks; 0 is all of them.", "", "0"},
    {training, "block", number(MEMBER(training.block)),
     "The fewest examples that one thread takes at a time; 0 chooses enough to fill a call of the network."},
    {training, "seed", number(MEMBER(training.seed)), "Decides the first parameters, the batches and all noise."},
    {training, "reduction", choice(MEMBER(training.reduction), {"mean", "sum"}),
     "How the losses of a batch's examples combine.", "", "sum"},
    {training, "tolerance", number(MEMBER(training.tolerance), 1e-12, 1), "The gap and violation of solves in training.", "", "1e-5"},
    {training, "supervised", number(MEMBER(training.supervised)),
     "The factor on a cross-entropy between deep atoms and their own truth, added to any loss."},
    {training, "sharpen", number(MEMBER(training.sharpen)),
     "The factor on Σ g(1 − g) over deep atoms, added to any loss. It drives them towards 0 or 1."},
    {training, "perturbation", number(MEMBER(training.perturbation), 1e-4, 1e3),
     "About how far the losses on the prediction push a target, to differentiate through the solver."},
    {training, "energy-share", number(MEMBER(training.energy_share)),
     "The multiple of the energy loss that the losses on the prediction add."},
    {training, "validate-every", number(MEMBER(training.validate_every), 1, 1e9),
     "Epochs between scores on the validation split."},
    {training, "keep-best", flag(MEMBER(keep_best)), "Keeps the parameters of the best validation score, or else the last.",
     "gradientdescent.savevalidationweights", "false"},
    {training, "start-from", path(MEMBER(start_from)),
     "An earlier run, whose rule weights and networks to start from; they are matched by rule text and network name."},

    {training, "optimiser", choice(MEMBER(training.network.optimiser), {"adam", "sgd"}), "How the networks' parameters descend."},
    {training, "learning-rate", number(MEMBER(training.network.rate)), "The networks' step size."},
    {training, "schedule", choice(MEMBER(training.network.schedule), kSchedules),
     "How that falls: not at all, to 0 as a half cosine or a line, or as 1 / step."},
    {training, "momentum", number(MEMBER(training.network.momentum), 0, 1), "Of `sgd`."},
    {training, "weight-decay", number(MEMBER(training.network.weight_decay)), "As in PyTorch's AdamW and SGD."},
    {training, "freeze-network", flag(MEMBER(training.network.frozen)), "Leaves the networks as they start."},
    {training, "dropout", flag(MEMBER(dropout)), "Whether the networks' dropout layers act."},
    {training, "gumbel", number(MEMBER(training.network.gumbel)), "The scale of Gumbel noise on the logits in training."},
    {training, "warp.degrees", number(MEMBER(training.network.warp.degrees), 0, 180), "Training images turn by up to this."},
    {training, "warp.scale", number(MEMBER(training.network.warp.scale), 0, 0.9), "They grow or shrink by up to this share."},
    {training, "warp.shear", number(MEMBER(training.network.warp.shear), 0, 10), "They shear by up to this."},
    {training, "warp.shift", number(MEMBER(training.network.warp.shift), 0, 1e4), "They move by up to this many pixels."},

    {training, "weights.frozen", flag(MEMBER(training.weights.frozen)), "Leaves the rule weights as written."},
    {training, "weights.simplex", flag(MEMBER(training.weights.simplex)),
     "Keeps the rule weights' sum at 1. Without it they can all fall to 0."},
    {training, "weights.barrier", number(MEMBER(training.weights.barrier)),
     "λ, the factor on −Σ ln w. At 0, one rule can take all the weight.", "gradientdescent.negativelogregularization", "1"},
    {training, "weights.update", choice(MEMBER(training.weights.update), {"mirror", "projected"}),
     "Mirror descent, or projected gradient descent."},
    {training, "weights.rate", number(MEMBER(training.weights.rate)), "η, the rule weights' step size.", "gradientdescent.stepsize"},
    {training, "weights.schedule", choice(MEMBER(training.weights.schedule), kSchedules), "How that falls.", "", "inverse"},
    {training, "weights.entropy", number(MEMBER(training.weights.entropy)), "The factor on Σ w ln w.",
     "gradientdescent.negativeentropyregularization", "10"},
    {training, "weights.l2", number(MEMBER(training.weights.l2)), "The factor on Σ w².", "gradientdescent.l2regularization"},
    {training, "weights.clip", number(MEMBER(training.weights.clip), 1e-9),
     "The weights' gradient is scaled down until no entry is larger.", "gradientdescent.maxgradientmagnitude"},
    {training, "weights.settled", number(MEMBER(training.weights.settled)),
     "With no network to train, training ends once a step moves the weights less than this in sum.",
     "gradientdescent.movementtolerance", "1e-3"},

    {training, "search", choice(MEMBER(search.kind), kSearches),
     "Chooses the rule weights by trial, in place of a loss. PSL's `runtime.learn.method` sets this or `loss`."},
    {training, "search.weights", numbers(MEMBER(search.grid)), "The values of each weight on the grid.", "gridsearch.weights"},
    {training, "search.points", number(MEMBER(search.points), 1, learn::kMaxSearchPoints),
     "The most points that the random and guided searches try.", "randomgridsearch.maxlocations"},
    {training, "search.seeds", number(MEMBER(search.seeds), 1), "The random points that the guided search begins with.",
     "guidedrandomgridsearch.seedlocations"},
    {training, "search.explored", number(MEMBER(search.explored)), "How many of the best of those have their neighbours tried.",
     "guidedrandomgridsearch.explorelocations"},
    {training, "search.samples", number(MEMBER(search.samples), 1, learn::kMaxSearchPoints),
     "The draws of the continuous search.", "continuousrandomgridsearch.maxlocations"},
    {training, "search.dirichlet", flag(MEMBER(search.dirichlet)),
     "Whether those come from a Dirichlet distribution, or else from the unit sphere.", "search.dirichlet"},
    {training, "search.alpha", number(MEMBER(search.alpha), 1e-6, 1e6), "That distribution's concentration.", "search.dirichletalpha"},

    {saving, "checkpoint.seconds", number(MEMBER(checkpoint_seconds)), "The time between checkpoints; 0 for no limit."},
    {saving, "checkpoint.steps", number(MEMBER(checkpoint_steps)), "The steps between checkpoints; 0 for no limit."},

    {inference, "gap", number(MEMBER(inference.gap), 1e-12, 1), "How far the energy may be from its least, relative to max(1, energy)."},
    {inference, "violation", number(MEMBER(inference.violation), 1e-12, 1), "How far a hard rule may be broken."},
    {inference, "polish", flag(MEMBER(inference.polish)), "Whether components of under 10,000 ground rules go on to 1e-9."},
    {inference, "max-sweeps", number(MEMBER(inference.max_sweeps), 1), "A solve for a prediction gives up after this many."},
    {inference, "decode", flag(MEMBER(inference.decode)), "Whether predictions give each category one class."},
    {inference, "decode-rounds", number(MEMBER(inference.decode_rounds), 1), "The solves among which decoding divides its choices."},
    {inference, "relax", flag(MEMBER(relax)), "Gives hard rules a large weight instead, in inference."},
    {inference, "relax.multiplier", number(MEMBER(relax_multiplier)), "That weight, as a multiple of the largest."},
    {inference, "relax.squared", flag(MEMBER(relax_squared)), "Whether relaxed rules are squared."},
    {inference, "normalize", flag(MEMBER(normalise)),
     "Whether a relaxed rule's least weight is the largest weight, or else 1. Energies always use the weights as they are."},
    {inference, "clear-rules", flag(MEMBER(clear_rules)), "Infers with the `infer` block's rules alone.", "runtime.inference.clearrules"},
    {inference, "require-targets", flag(MEMBER(require_targets)),
     "Whether a ground rule that needs an unlisted target is an error, or else is dropped.", "pam.throw"},
    {inference, "memory-limit", number(MEMBER(memory_limit), 0, 1e6), "The most GiB for a rank's ground rules; 0 is half of the machine's memory."},
  };
  // clang-format on
}

#undef MEMBER

}  // namespace

std::span<const Setting> setting_table() {
  static const auto table = make_table();
  return table;
}

std::span<const std::string> loss_names() { return kLosses; }

std::span<const std::string> search_names() { return kSearches; }

std::string plain_name(std::string_view name) {
  auto plain = absl::AsciiStrToLower(std::string(name.substr(name.rfind('.') + 1)));
  std::erase_if(plain, [](char letter) { return letter == '-' || letter == '_'; });
  return plain;
}

}  // namespace deephinge::project
