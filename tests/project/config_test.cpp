#include "deephinge/project/config.hpp"

#include <gmock/gmock.h>

#include "deephinge/project/load_facts.hpp"
#include "support/files.hpp"

namespace deephinge::project {
namespace {

class ModelFile : public testing::Test {
 protected:
  Config json(const std::string& text) { return parse_config({ModelText::Format::json, "m.json", text}, warn); }
  Config yaml(const std::string& text) { return parse_config({ModelText::Format::yaml, "m.yaml", text}, warn); }

  template <class Action>
  static std::string refusal(const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }
  std::string json_refusal(const std::string& text) {
    return refusal([&] { json(text); });
  }
  std::string yaml_refusal(const std::string& text) {
    return refusal([&] { yaml(text); });
  }

  /// The text from a message's caret to the end of the line that it shows.
  static std::string under_caret(const std::string& message) {
    const std::size_t caret_line = message.rfind('\n');
    const std::size_t start = message.find('\n') + (message.size() - 1 - caret_line);
    return message.substr(start, caret_line - start);
  }

  test::Scratch scratch;
  std::string warned;
  Warn warn = [this](const std::string& message) { warned += message; };
};

TEST_F(ModelFile, JsonIsReadAsLenientlyAsPslReadsIt) {
  const Config config = json(
      "\xEF\xBB\xBF"
      R"(// first
    { # second
      'options': {"a": +007, "b": 1.0e-6, "c": true, 'd': 'it\'s \u00e9\ud83d\ude00',}, /* third */
      "predicates": {"A": {"arity": 2, "types": ["UniqueIntID", "String"], "force-open": true, "targets": [[01, "x"],]}},
    })");
  EXPECT_EQ(config.common.options.at("a").value, "7");
  EXPECT_EQ(config.common.options.at("b").value, "1.0e-6");
  EXPECT_EQ(config.common.options.at("c").where.text(), "m.json:3:43");
  EXPECT_EQ(config.common.options.at("d").value, "it's é😀");
  EXPECT_THAT(config.schema.predicates[0].types,
              testing::ElementsAre(rules::ArgumentType::integer, rules::ArgumentType::text));
  EXPECT_TRUE(config.schema.predicates[0].force_open);
  EXPECT_THAT(config.predicates[0].sources[0].cells, testing::ElementsAre("1", "x"));
}

TEST_F(ModelFile, NetworksAndTrainingSectionsAreRead) {
  const Config config = yaml(R"(
networks:
  net:
    input: [1, 28, 14]
    weights: w.safetensors
    layers: [{convolution: {channels: 6, kernel: 5, padding: 2}}, {max-pool: 2}, {average-pool: {kernel: 3, stride: 1}},
             relu, {dropout: 0.5}, {dense: 120}, {dense: {units: 10, name: fc3}}, softmax, sigmoid]
predicates:
  Neural/2: {type: DeepPredicate, network: net, classes: 10, features: f.tsv}
training: {epochs: &n 3, warp: {degrees: 15}, betas: [0.9, *n]}
inference: {decode: true}
)");
  const NetworkConfig& net = config.networks.at("net");
  std::string layers;
  for (const auto& layer : net.spec.layers) {
    layers += fmt::format("{}:{},{},{},{},{}{} ", index(layer.kind), layer.size, layer.kernel, layer.stride,
                          layer.padding, layer.rate, layer.name);
  }
  EXPECT_EQ(layers,
            "0:6,5,0,2,0 1:0,2,0,0,0 2:0,3,1,0,0 4:0,0,0,0,0 5:0,0,0,0,0.5 3:120,0,0,0,0 3:10,0,0,0,0fc3 6:0,0,0,0,0 "
            "7:0,0,0,0,0 ");
  EXPECT_EQ(net.input, (neural::Shape{1, 28, 14}));
  EXPECT_EQ(config.schema.predicates[0].classes, 10);
  EXPECT_EQ(config.training.value_or(Options{}).at("warp.degrees").value, "15");
  EXPECT_EQ(config.training.value_or(Options{}).at("betas").value, "0.9,3");
  EXPECT_EQ(find_flag(config.inference, "decode"), true);
  EXPECT_THAT(refusal([&] { require_listed_files(config); }), testing::HasSubstr("m.yaml:9:72: cannot read f.tsv"));
  EXPECT_TRUE(yaml("predicates: {}\ntraining:").training);
  EXPECT_FALSE(yaml("predicates: {}").training);
}

TEST_F(ModelFile, PhasesRunWhereTheyAreMentioned) {
  const auto phases = [&](const std::string& text) {
    const Config config = yaml(text);
    std::string names;
    for (const Phase phase : kPhases) names += config.runs(phase) ? name(phase)[0] : '-';
    return names;
  };
  EXPECT_EQ(phases("predicates: {A/1: {targets: [a]}}\nlearn: {}"), "--i");
  EXPECT_EQ(phases("predicates: {A/1: {targets: {learn: [a]}}}"), "l--");
  EXPECT_EQ(phases("predicates: {A/1: {truth: {learn: [a], validation: [b]}}}\ninfer: {rules: ['1: !A(X)']}"), "lvi");
  EXPECT_EQ(
      phases("predicates: {A/1: {targets: {learn: [a]}}}\noptions: {runtime.learn: false, runtime.inference: TRUE}"),
      "--i");
}

TEST_F(ModelFile, OverridesDecideTheDefaultType) {
  const Config config = parse_config({.text = "predicates: {A/1: }\noptions: {runtime.db.intids: false}"}, warn,
                                     {{"runtime.db.intids", {"true"}}});
  EXPECT_EQ(config.schema.predicates[0].types[0], rules::ArgumentType::integer);
}

TEST_F(ModelFile, CaretFindsTheWordInsideAnyKindOfString) {
  const std::string in_json = json_refusal(R"json({"predicates": {"A/1": {}},
"rules": ["1: A(\"\u00e9\ud83d\ude00\")\n & Ab(X) -> A(X)"]})json");
  EXPECT_THAT(in_json, testing::StartsWith("m.json:2:45: the predicate 'Ab' is not declared; did you mean 'A'?"));
  EXPECT_THAT(under_caret(in_json), testing::StartsWith("Ab(X)"));
  for (const auto* rule : {"'1: A(''a'') -> Ab(X)'", "\"1: A('a')\n    -> Ab(X)\"", ">-\n    1: A('a')\n    -> Ab(X)",
                           "A(X) -> Ab(X) ."}) {
    EXPECT_THAT(under_caret(yaml_refusal(fmt::format("predicates: {{A/1: }}\r\nrules:\r\n  - {}\n", rule))),
                testing::StartsWith("Ab(X)"))
        << rule;
  }
}

TEST_F(ModelFile, RefusalsNameTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"predicats: {}", "m.yaml:1:1: unknown key 'predicats'; did you mean 'predicates'?"},
      {"", "'predicates' is missing"},
      {"predicates: {A/1: {target: []}}", "did you mean 'targets'"},
      {"predicates: {A: }", "number of arguments"},
      {"predicates: {A/2: {types: [String]}}", "disagree"},
      {"predicates: {A/1: , a/2: }", "already declared"},
      {"predicates: {A/1: {types: [UniqueIntId]}}", "did you mean 'UniqueIntID'"},
      {"predicates: {Near/2: {function: org.Near}}", "Near/2 is a function predicate"},
      {"predicates: {A/2: {type: DeepPredicate, network: n}}", "needs 'classes'"},
      {"predicates: {A/2: {type: DeepPredicate, network: n, classes: 2}}", "no network 'n'"},
      {"predicates: {A/2: {classes: 2}}", "only a deep predicate"},
      {"predicates: {A/1: {evaluations: [{evaluator: a, primary: true}, {evaluator: b, primary: true}]}}", "only one"},
      {"networks: {n: {layers: [maxpool]}}", "did you mean 'max-pool'"},
      {"networks: {n: {layers: [dense]}}", "'units' is missing"},
      {"networks: {n: {layers: [dropout: 1]}}", "below 1"},
      {"predicates: {A/1: }\nrules:\n- 1: A(X) = 1", "in quotes"},
      {"predicates: {A/1: }\nrules:\n- !A(X) .", "in quotes"},
      {"predicates: {}\nrules: none.psl", "cannot read none.psl"},
      {"predicates:\n\tA/1: [", "not valid YAML"},
      {"options: {a.b: 1, a: {b: 2}}", "also set at"},
      {"a: &a [*a]", "inside the value"},
      {"a: 1\n---\nb: 2", "one YAML document"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(yaml_refusal(text), testing::HasSubstr(cause)) << text;
  EXPECT_THAT(json_refusal("{\"rules\": [\"a\"\n \"b\"]}"), testing::HasSubstr("m.json:2:2: expected ',' or ']'"));
  EXPECT_THAT(json_refusal(R"({"rules": "C:\data"})"), testing::HasSubstr("not a JSON escape"));
}

TEST_F(ModelFile, InputPastALimitIsRefused) {
  EXPECT_THAT(json_refusal(std::string(100000, '[')), testing::HasSubstr("nest deeper"));
  EXPECT_THAT(yaml_refusal(std::string(1000, '[')), testing::HasSubstr("nest deeper"));
  EXPECT_THAT(yaml_refusal(std::string(100000, '[')), testing::HasSubstr("levels of nesting"));
  std::string doubling = "a0: &a0 " + std::string(10000, 'x');
  for (int i = 1; i < 60; ++i) doubling += fmt::format("\na{0}: &a{0} [*a{1}, *a{1}]", i, i - 1);
  EXPECT_THAT(yaml_refusal(doubling), testing::HasSubstr("aliases expand past"));
}

TEST_F(ModelFile, StoredTextIsParsedAgainWithoutItsFiles) {
  const auto rules = scratch.write("r.psl", "1: !A(X)\n2: A(X) = 1");
  const Config modern = read_config(scratch.write("m.yml", "rules: r.psl\npredicates: {A/1: }"), warn);
  const Config legacy = read_legacy(
      rules,
      scratch.write("m.data",
                    "predicates:\n        A/1: open\n        A/1: open\n        B: [closed, block, types: [Long]]\n"
                    "targets: \n  a : t.tsv\nobservations: {B: [x, y]}"),
      warn);
  std::filesystem::remove(rules);
  EXPECT_EQ(parse_config(modern.source, warn).common.rules.at(1).where.text(), rules.string() + ":2:1");
  EXPECT_EQ(parse_config(legacy.source, warn).common.rules.size(), 2);
  EXPECT_EQ(legacy.predicates[0].sources.at(0).path, scratch / "t.tsv");
  EXPECT_EQ(legacy.predicates[1].sources.size(), 2);
  EXPECT_THAT(warned, testing::HasSubstr("m.data:3:9: the key 'A/1' is repeated"));
}

TEST_F(ModelFile, RowsAreLoadedInListedOrderAndFoundAgain) {
  const auto table = scratch.write("a.tsv", "id\tvalue\na\t0.5\n\nb\t0\n");
  const Config config = read_config(scratch.write("m.yaml", R"(predicates:
  A/1:
    observations: {infer: [[d]], learn: [[x, 2]], all: [[c, 0.25], a.tsv]}
    truth: {validation: [a.tsv, [b]]})"),
                                    warn);
  data::Symbols symbols;
  constexpr auto kObserved = data::Partition::observations;
  EXPECT_THAT(load_facts(config, Phase::infer, symbols, warn).at({}, kObserved).values,
              testing::ElementsAre(0.25, 0.5, 0, 1));
  EXPECT_THAT(symbols.table(), testing::ElementsAre("c", "a", "b", "d"));
  EXPECT_EQ(locate(config, Phase::infer, {}, kObserved, 2).text(), table.string() + ":4");
  EXPECT_EQ(locate(config, Phase::infer, {}, kObserved, 3).column, 28);
  EXPECT_THAT(refusal([&] { load_facts(config, Phase::learn, symbols, warn); }),
              testing::HasSubstr("m.yaml:3:42: A takes 1 argument and then a value"));
  EXPECT_THAT(refusal([&] { load_facts(config, Phase::validation, symbols, warn); }),
              testing::HasSubstr("m.yaml:4:33: the truth of A('b') is also given at " + table.string() + ":4"));
}

TEST_F(ModelFile, PublishedConfigsParseWithoutTheirData) {
  const auto folder = test::shared_folder() / "psl/configs";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const Config config = read_config(entry.path(), warn);
    EXPECT_GT(config.common.rules.size() + config[Phase::infer].rules.size(), 0) << entry.path();
  }
}

}  // namespace
}  // namespace deephinge::project
