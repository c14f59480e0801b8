// Inference on one split of a project, and its evaluation.
#pragma once

#include "deephinge/learn/infer.hpp"

#include <map>
#include "deephinge/learn/sorted_pieces.hpp"
#include "deephinge/project/project.hpp"

namespace deephinge::project {

struct Metric {
  std::string predicate;
  std::string evaluator;
  std::vector<learn::Figure> figures;
  learn::Score score;  ///< Of its representative figure.
  std::vector<learn::Case> samples;
};

/// Receives, on the root, one predicate's predictions after another.
using PredictionSink = std::function<void(PredicateId, const data::Table&)>;

/// Grounds once, and infers any number of times. All calls are collective.
class Predictor {
 public:
  /// With `learned`, the rules are those of the learn phase, whose weights infer() is given, and then the phase's own.
  Predictor(const Project& project, Phase phase, data::Split split, bool learned, const Context& context);

  const learn::Shard& shard() const { return shard_; }

  /// The weights of the shard's rules, given the learned ones.
  std::vector<double> weights(const learn::Parameters& parameters) const;

  learn::Inference infer(const learn::Parameters& parameters, learn::Seconds& seconds,
                         const learn::InferenceHooks& hooks = {}) const;

  /// The same for a user to see: it shows its progress, and warns of targets that the rules left undecided.
  learn::Inference predict(const learn::Parameters& parameters, learn::Seconds& seconds) const;

  /// On the root, the evaluations that the split has truth for, the primary one first. With `piece_rows`, the sink may
  /// get a predicate in several pieces, and the root then need not hold all of it.
  std::vector<Metric> evaluate(const learn::Inference& inference, const PredictionSink& sink = {},
                               std::size_t piece_rows = learn::kOnePiece) const;

  /// Throws InputError unless the split has truth for some evaluation. Keeps that truth, so that scoring
  /// again and again reads no file.
  void require_truth();
  /// On every rank, the score of the first evaluation with truth, or no score.
  learn::Score score(const learn::Inference& inference) const;

 private:
  /// This rank's share of what a predicate's predictions are evaluated with.
  struct Evidence {
    data::Table observed;
    data::Table truth;
  };

  /// The positions of the predicate's evaluators.
  std::vector<std::size_t> evaluators_of(PredicateId id) const;
  bool counts_observed(PredicateId id) const;
  Evidence evidence_of(PredicateId id) const;
  void evaluate_predicate(PredicateId id, const learn::Inference& inference, const PredictionSink& sink,
                          std::size_t piece_rows, std::span<Metric> metrics) const;

  const Project& project_;
  const Context& context_;
  Phase phase_;
  data::Split split_;
  std::vector<rules::Rule> written_;  ///< The rules before any is relaxed.
  std::size_t learned_rules_;
  std::vector<NamedEvaluator> evaluators_;
  learn::Shard shard_;
  std::map<PredicateId, Evidence> kept_;
};

/// Adds the time that it took to load and ground the shard.
void count_loading(const learn::Shard& shard, learn::Seconds& seconds);

Metric measure(const rules::Schema& schema, const NamedEvaluator& named, const data::Table& predictions,
               const data::Table& observed, const data::Table& truth);

/// Throws SolveError unless the certificate says optimal.
void require_optimal(const learn::Certificate& certificate);

}  // namespace deephinge::project
