#include "deephinge/learn/evaluate.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "deephinge/base/suggest.hpp"

namespace deephinge::learn {
namespace {

using Key = absl::InlinedVector<data::Constant, 4>;

constexpr std::size_t kWorstSamples = 12;
constexpr std::size_t kBestSamples = 4;

/// The arguments that are, or are not, at the given positions.
Key key_of(std::span<const data::Constant> arguments, std::span<const std::size_t> positions = {}, bool at = false) {
  Key key;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if ((std::ranges::count(positions, i) > 0) == at) key.push_back(arguments[i]);
  }
  return key;
}

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

struct Scored {
  double predicted;
  double truth;
  const data::Constant* atom;
};

std::vector<Scored> scored_pairs(const Evaluator& evaluator, const data::Table& predictions,
                                 const data::Table& observed, const data::Table& truth) {
  absl::flat_hash_map<Key, double> truth_of(truth.size());
  for (std::size_t row = 0; row < truth.size(); ++row) truth_of.emplace(key_of(truth[row]), truth.values[row]);
  std::vector<Scored> pairs;
  const auto add = [&](const data::Table& table, bool closed) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      const auto found = truth_of.find(key_of(table[row]));
      if (found != truth_of.end() || closed) {
        pairs.push_back({table.values[row], found != truth_of.end() ? found->second : 0, table[row].data()});
      }
    }
  };
  add(predictions, evaluator.close_truth);
  if (evaluator.include_observed) add(observed, false);
  return pairs;
}

std::vector<Case> sample_pairs(const Evaluator& evaluator, const std::vector<Scored>& pairs, std::size_t arity) {
  const auto fault = [&](const Scored& pair) {
    const bool wrong = (pair.predicted >= evaluator.threshold) != (pair.truth >= evaluator.threshold);
    return std::pair(evaluator.kind != EvaluatorKind::continuous && wrong, std::abs(pair.predicted - pair.truth));
  };
  std::vector<Scored> picked(std::min(pairs.size(), kWorstSamples + kBestSamples));
  const std::size_t worst = picked.size() < pairs.size() ? kWorstSamples : picked.size();
  std::ranges::partial_sort_copy(pairs, std::span(picked).first(worst), std::greater(), fault, fault);
  std::ranges::partial_sort_copy(pairs | std::views::reverse, std::span(picked).subspan(worst), {}, fault, fault);
  std::vector<Case> samples;
  for (const auto& pair : picked) {
    const std::vector atom(pair.atom, pair.atom + arity);
    samples.push_back({{{atom, pair.predicted, atom, pair.truth}}});
    if (evaluator.kind != EvaluatorKind::continuous) samples.back().right = !fault(pair).first;
  }
  return samples;
}

std::vector<Figure> continuous_figures(const std::vector<Scored>& pairs) {
  double absolute = 0;
  double squared = 0;
  for (const auto& [predicted, truth, atom] : pairs) {
    absolute += std::abs(predicted - truth);
    squared += (predicted - truth) * (predicted - truth);
  }
  const auto count = static_cast<double>(pairs.size());
  return {{"mse", ratio(squared, count), true},
          {"mae", ratio(absolute, count), true},
          {"rmse", std::sqrt(ratio(squared, count)), true}};
}

std::vector<Figure> discrete_figures(const std::vector<Scored>& pairs, double threshold) {
  std::array<std::array<double, 2>, 2> counts{};  // By prediction, then truth.
  for (const auto& [predicted, truth, atom] : pairs) {
    ++counts[predicted >= threshold ? 1 : 0][truth >= threshold ? 1 : 0];
  }
  const auto precision = [&](int side) { return ratio(counts[side][side], counts[side][0] + counts[side][1]); };
  const auto recall = [&](int side) { return ratio(counts[side][side], counts[0][side] + counts[1][side]); };
  return {{"f1", ratio(2 * precision(1) * recall(1), precision(1) + recall(1))},
          {"accuracy", ratio(counts[0][0] + counts[1][1], static_cast<double>(pairs.size()))},
          {"positive_precision", precision(1)},
          {"positive_recall", recall(1)},
          {"negative_precision", precision(0)},
          {"negative_recall", recall(0)}};
}

/// Trapezoids under precision and recall, one item at a time from recall 0 and precision 1.
double area_under_precision(const std::vector<Scored>& ranked, double threshold, bool positive) {
  const auto wanted = static_cast<double>(
      std::ranges::count_if(ranked, [&](const Scored& pair) { return (pair.truth >= threshold) == positive; }));
  double area = 0;
  double hits = 0;
  double seen = 0;
  double precision = 1;
  for (const auto& pair : ranked) {
    const double hit = (pair.truth > threshold) == positive ? 1 : 0;
    hits += hit;
    const double next = hits / ++seen;
    area += ratio(hit, wanted) * (std::exchange(precision, next) + next) / 2;
  }
  return area;
}

/// The chance that a positive outranks a negative, with half credit for a tie.
double area_under_roc(const std::vector<Scored>& ranked, double threshold) {
  double positives = 0;
  double negatives = 0;
  double area = 0;
  for (auto tie = ranked.begin(); tie != ranked.end();) {
    const auto end =
        std::find_if(tie, ranked.end(), [&](const Scored& pair) { return pair.predicted != tie->predicted; });
    const auto tied =
        static_cast<double>(std::count_if(tie, end, [&](const Scored& pair) { return pair.truth > threshold; }));
    const double tied_negatives = static_cast<double>(end - tie) - tied;
    area += tied_negatives * (positives + tied / 2);
    positives += tied;
    negatives += tied_negatives;
    tie = end;
  }
  return positives > 0 && negatives == 0 ? 1 : ratio(area, positives * negatives);
}

std::vector<Figure> ranking_figures(std::vector<Scored> pairs, double threshold) {
  std::ranges::stable_sort(pairs, std::greater(), &Scored::predicted);
  return {{"auroc", area_under_roc(pairs, threshold)},
          {"positive_auprc", area_under_precision(pairs, threshold, true)},
          {"negative_auprc", area_under_precision(pairs, threshold, false)}};
}

struct Choice {
  std::span<const data::Constant> atom;
  double value = -1;
};

/// The atom with the largest value in each category.
absl::flat_hash_map<Key, Choice> choices_of(const Evaluator& evaluator, const data::Table& predictions,
                                            const data::Table& observed) {
  constexpr double kTie = 1e-6;  // Closer values differ only by the solver's tolerance.
  absl::flat_hash_map<Key, Choice> chosen;
  const auto compete = [&](const data::Table& table) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      auto& choice = chosen[key_of(table[row], evaluator.category_positions)];
      if (table.values[row] > choice.value + kTie) choice = {table[row], table.values[row]};
    }
  };
  compete(predictions);
  if (evaluator.include_observed) compete(observed);
  return chosen;
}

/// A category's true atom beside the chosen one.
struct Marked {
  std::span<const data::Constant> expected;
  Choice choice;
  std::size_t group;
};

std::vector<Case> sample_groups(const std::vector<Marked>& marked, const std::vector<bool>& right) {
  std::vector<Case> samples;
  absl::flat_hash_map<std::size_t, std::size_t> sample_of;
  for (const bool wanted : {false, true}) {
    const std::size_t most = kWorstSamples + (wanted ? kBestSamples : 0);
    for (std::size_t group = 0; group < right.size() && samples.size() < most; ++group) {
      if (right[group] != wanted) continue;
      sample_of[group] = samples.size();
      samples.push_back({.right = wanted});
    }
  }
  for (const auto& [expected, choice, group] : marked) {
    if (const auto found = sample_of.find(group); found != sample_of.end()) {
      samples[found->second].answers.push_back(
          {{choice.atom.begin(), choice.atom.end()}, choice.value, {expected.begin(), expected.end()}, 1});
    }
  }
  for (auto& sample : samples) {
    std::ranges::stable_partition(sample.answers,
                                  [](const auto& answer) { return answer.predicted != answer.expected; });
  }
  return samples;
}

std::vector<Figure> categorical_figures(const Evaluator& evaluator, const absl::flat_hash_map<Key, Choice>& chosen,
                                        const data::Table& truth, std::vector<Case>* samples) {
  absl::flat_hash_map<Key, std::size_t> groups;
  std::vector<bool> right;
  std::vector<Marked> marked;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (truth.values[row] < 1) continue;
    const auto found = chosen.find(key_of(truth[row], evaluator.category_positions));
    const auto choice = found != chosen.end() ? found->second : Choice();
    const auto key = key_of(truth[row], evaluator.group_positions, !evaluator.group_positions.empty());
    const std::size_t group = groups.try_emplace(key, groups.size()).first->second;
    right.resize(groups.size(), true);
    if (!std::ranges::equal(choice.atom, truth[row])) right[group] = false;
    if (samples != nullptr) marked.push_back({truth[row], choice, group});
  }
  if (samples != nullptr) *samples = sample_groups(marked, right);
  const auto hits = std::count(right.begin(), right.end(), true);
  return {{"accuracy", ratio(static_cast<double>(hits), static_cast<double>(right.size())), false, right.size()}};
}

}  // namespace

std::vector<Figure> evaluate(const Evaluator& evaluator, const data::Table& predictions, const data::Table& observed,
                             const data::Table& truth, std::vector<Case>* samples) {
  if (evaluator.kind == EvaluatorKind::categorical) {
    return categorical_figures(evaluator, choices_of(evaluator, predictions, observed), truth, samples);
  }
  auto pairs = scored_pairs(evaluator, predictions, observed, truth);
  if (samples != nullptr) *samples = sample_pairs(evaluator, pairs, predictions.arity);
  if (evaluator.kind == EvaluatorKind::continuous) return continuous_figures(pairs);
  if (evaluator.kind == EvaluatorKind::discrete) return discrete_figures(pairs, evaluator.threshold);
  return ranking_figures(std::move(pairs), evaluator.threshold);
}

bool works_in_pieces(const Evaluator& evaluator) {
  return evaluator.kind == EvaluatorKind::categorical && std::ranges::count(evaluator.category_positions, 0) == 0 &&
         (evaluator.group_positions.empty() || std::ranges::count(evaluator.group_positions, 0) > 0);
}

void join_piece(Figure& accuracy, std::vector<Case>& samples, const Figure& later, std::vector<Case> later_samples) {
  const auto hits = [](const Figure& figure) { return std::round(figure.value * static_cast<double>(figure.cases)); };
  accuracy.value = ratio(hits(accuracy) + hits(later), static_cast<double>(accuracy.cases + later.cases));
  accuracy.cases += later.cases;
  std::ranges::move(later_samples, std::back_inserter(samples));
  const auto right = std::ranges::stable_partition(samples, [](const Case& sample) { return sample.right == false; });
  samples.erase(samples.begin() + std::min<std::ptrdiff_t>(right.begin() - samples.begin(), kWorstSamples),
                right.begin());
  samples.resize(std::min(samples.size(), kWorstSamples + kBestSamples));
}

const Figure& representative(const Evaluator& evaluator, const std::vector<Figure>& figures) {
  std::vector<std::string> names;
  for (const auto& figure : figures) {
    if (evaluator.representative.empty() || absl::EqualsIgnoreCase(figure.name, evaluator.representative)) {
      return figure;
    }
    names.push_back(figure.name);
  }
  throw InputError("this evaluator has no figure '{}'{}", evaluator.representative,
                   did_you_mean(evaluator.representative, names));
}

}  // namespace deephinge::learn
