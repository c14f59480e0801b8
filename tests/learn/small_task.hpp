// A small task for the trainer's tests: each example has two items, which a network sorts into three classes.
#pragma once

#include "deephinge/base/random.hpp"
#include "deephinge/data/dataset.hpp"
#include "deephinge/learn/infer.hpp"
#include "deephinge/learn/rule_weights.hpp"
#include "deephinge/rules/parse.hpp"
#include "support/files.hpp"

namespace deephinge::learn {

class SmallTask {
 public:
  static constexpr PredicateId kNet{0}, kClass{1}, kPair{2}, kHint{3}, kSame{4};
  static constexpr std::size_t kClasses = 3;
  enum class Layout { examples, shared };

  /// `edit` may change each example's facts, to which it can add.
  SmallTask(const std::string& rule_text, std::size_t examples, Layout layout = Layout::examples,
            const std::function<void(int, data::Facts&)>& edit = {})
      : rules(rules::parse_rules(rule_text, {"rules", 1, 1}, schema, {})) {
    Random random(5);
    data::Examples all(schema);
    data::Features features{.shape = {4}};
    for (int example = 0; example < static_cast<int>(examples); ++example) {
      add_example(example, random, all.facts);
      if (edit) edit(example, all.facts);
      all.end_example();
      for (int i = 0; i < 8; ++i) features.values.push_back(static_cast<float>(random.uniform(-2, 2)));
    }
    data::DatasetWriter writer(scratch_ / "data.h5", schema);
    writer.write_shared(data::Split::train, layout == Layout::shared ? all.facts : data::Facts(schema));
    if (layout == Layout::examples) writer.add_examples(data::Split::train, all);
    writer.add_features(data::Split::train, kNet, features);
    writer.commit({});
    source_ = data::open_dataset(scratch_ / "data.h5", schema);

    using Kind = neural::LayerSpec::Kind;
    networks.attach(kNet, "net",
                    native_network({{{{.kind = Kind::dense, .size = kClasses}, {.kind = Kind::softmax}}}, {4, 1, 1}}));
    parameters = {written_weights(rules), networks.initial_parameters(1)};
  }

  template <class... Numbers>
  static void add(data::Facts& facts, PredicateId predicate, data::Partition partition, double value,
                  Numbers... arguments) {
    facts.at(predicate, partition).add(std::array{static_cast<data::Constant>(arguments)...}, value);
  }

  Shard load(ShardOptions options = {}) {
    options.warn = warn();
    return load_shard(*source_, data::Split::train, schema, rules, options, group);
  }

  Inference infer(const Shard& shard, const InferenceSettings& settings = {}) {
    return learn::infer(shard, networks, parameters, settings, {}, group, seconds_);
  }

  TrainingState train(const TrainingSettings& settings, const Parameters& start) {
    TrainingState state{.parameters = start};
    learn::train(load(training_shard_options(settings)), networks, settings, {.warn = warn()}, group, state, seconds_);
    return state;
  }

  static constexpr auto kWhole = rules::ArgumentType::integer;
  const rules::Schema schema{{{"Net", {kWhole, kWhole}, kClasses},
                              {"Class", {kWhole, kWhole}},
                              {"Pair", {kWhole, kWhole}},
                              {"Hint", {kWhole, kWhole}},
                              {"Same", {kWhole, kWhole}}}};
  const std::vector<rules::Rule> rules;
  Networks networks;
  Parameters parameters;
  mpi::Group group;
  std::string warnings;

 private:
  Warn warn() {
    return [this](const std::string& text) { warnings += text + '\n'; };
  }

  /// Items are numbered from 0, like the classes, so that a name and a class can be the same number.
  static void add_example(int example, Random& random, data::Facts& facts) {
    using enum data::Partition;
    for (const int item : {2 * example, 2 * example + 1}) {
      add(facts, kNet, entities, item, item);
      for (std::size_t label = 0; label < kClasses; ++label) {
        add(facts, kClass, targets, 1, item, label);
        add(facts, kHint, observations, random.uniform(0.1, 0.9), item, label);
      }
    }
    add(facts, kPair, observations, 1, 2 * example, 2 * example + 1);
    add(facts, kSame, targets, 1, 2 * example, 2 * example + 1);
    add(facts, kSame, truth, example % 2, 2 * example, 2 * example + 1);
  }

  test::Scratch scratch_;
  std::unique_ptr<data::Source> source_;
  Seconds seconds_;
};

}  // namespace deephinge::learn
