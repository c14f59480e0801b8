// Splits a citation network's labels, and writes the dataset.
#include <cmath>

#include "deephinge/data/dataset.hpp"
#include "deephinge/datasets/citation.hpp"
#include "deephinge/datasets/fact_list.hpp"
#include "deephinge/datasets/shuffled.hpp"

namespace deephinge::datasets {
namespace {

constexpr std::size_t kPapersForEachLabel = 20;
constexpr std::size_t kTestPapers = 1000;
/// Long enough that a dense layer's bias, whose input is 1, does not outweigh the words in a gradient step.
constexpr double kFeatureLength = 10;

using Papers = std::span<const std::uint32_t>;

/// Weighs each word by ln(papers / papers that have it), and scales all rows to one length.
data::Features weigh_by_rarity(data::Features words) {
  std::vector<double> papers_with(words.width());
  for (const auto word : words.columns) ++papers_with[word];
  const auto papers = static_cast<double>(words.rows());
  for (std::size_t paper = 0; paper < words.rows(); ++paper) {
    const auto rarity = [&](std::size_t entry) { return std::log(papers / papers_with[words.columns[entry]]); };
    double squares = 0;
    for (auto entry = words.starts[paper]; entry < words.starts[paper + 1]; ++entry) {
      squares += rarity(entry) * rarity(entry);
    }
    for (auto entry = words.starts[paper]; entry < words.starts[paper + 1]; ++entry) {
      words.values[entry] = squares == 0 ? 0 : static_cast<float>(kFeatureLength * rarity(entry) / std::sqrt(squares));
    }
  }
  return words;
}

class CitationWriter {
 public:
  CitationWriter(const Citations& citations, Papers training, const std::filesystem::path& output)
      : citations_(citations),
        training_(training),
        topics_(citations.topic_names.size()),
        features_(weigh_by_rarity(citations.words)),
        writer_(output, schema_) {}

  /// `scored` are the papers whose topics are the truth, and `shown` those whose topics are observed.
  void write_split(data::Split split, Papers scored, Papers shown) {
    data::Examples graph(schema_);
    const FactList list(graph.facts);
    add_graph(list);
    add_shares(list);
    for_each_label(shown, [&](bool holds, auto... atom) { list.observe(label_, holds ? 1 : 0, atom...); });
    for (const auto predicate : {category_, neural_}) {
      for_each_label(scored, [&](bool holds, auto... atom) { list.truth(predicate, holds, atom...); });
    }
    graph.end_example();
    writer_.write_shared(split, data::Facts(schema_));
    writer_.add_examples(split, graph);
    writer_.add_features(split, neural_, features_);
  }

  void commit() { writer_.commit(citations_.symbols); }

 private:
  void add_graph(const FactList& list) const {
    const auto& ids = citations_.ids;
    for (std::size_t paper = 0; paper < ids.size(); ++paper) {
      list.entity(neural_, paper, ids[paper]);
      for (std::size_t topic = 0; topic < topics_; ++topic) list.target(category_, ids[paper], topic);
    }
    for (const auto& [first, second] : citations_.links) list.observe(link_, 1, ids[first], ids[second]);
  }

  void add_shares(const FactList& list) const {
    std::vector<double> counts(topics_);
    for (const auto paper : training_) ++counts[citations_.topics[paper]];
    for (std::size_t topic = 0; topic < topics_; ++topic) {
      list.observe(share_, counts[topic] / static_cast<double>(training_.size()), topic);
    }
  }

  template <class Visit>
  void for_each_label(Papers papers, Visit visit) const {
    for (const auto paper : papers) {
      for (std::size_t topic = 0; topic < topics_; ++topic) {
        visit(citations_.topics[paper] == topic, citations_.ids[paper], topic);
      }
    }
  }

  const Citations& citations_;
  Papers training_;
  std::size_t topics_;
  data::Features features_;
  rules::Schema schema_;
  PredicateId neural_ = declare(schema_, "Neural", 2, topics_);
  PredicateId category_ = declare(schema_, "Category", 2);
  PredicateId link_ = declare(schema_, "Link", 2);
  PredicateId label_ = declare(schema_, "Label", 2);
  PredicateId share_ = declare(schema_, "Share", 1);
  data::DatasetWriter writer_;
};

}  // namespace

CitationCounts prepare_citation(const Citations& citations, std::uint64_t seed, const std::filesystem::path& output) {
  Random random(derive_key(seed, 0));
  const auto order = shuffled_numbers(citations.ids.size(), random);
  const std::size_t labels = order.size() / kPapersForEachLabel;
  if (labels == 0) throw InputError("5% of {} papers leaves none for training", order.size());
  const auto training = Papers(order).first(labels);
  const auto validation = Papers(order).subspan(labels, labels);
  const auto test = Papers(order).subspan(2 * labels, std::min(kTestPapers, order.size() - 2 * labels));

  CitationWriter writer(citations, training, output);
  // Training sees half of its labels, so that rules which spread labels have the other half to be scored on.
  writer.write_split(data::Split::train, training, training.first(labels / 2));
  writer.write_split(data::Split::validation, validation, training);
  writer.write_split(data::Split::test, test, training);
  writer.commit();
  return {training.size(), validation.size(), test.size()};
}

}  // namespace deephinge::datasets
