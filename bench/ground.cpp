// Links: deephinge::ground
// Times indexing and grounding on generated models: ratings, triangles, a large graph and one small example.
#include "deephinge/ground/ground.hpp"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <set>

#include "deephinge/base/random.hpp"
#include "deephinge/rules/parse.hpp"

namespace {

using namespace deephinge;
using enum data::Partition;

struct Workload {
  explicit Workload(const std::vector<std::pair<std::string, std::size_t>>& predicates) {
    for (const auto& [name, arity] : predicates) {
      schema.predicates.push_back({name, std::vector(arity, rules::ArgumentType::integer)});
    }
    facts = data::Facts(schema);
  }

  void add(std::string_view name, data::Partition partition, const std::vector<int>& numbers, double value = 1) {
    std::vector<data::Constant> arguments(numbers.size());
    std::ranges::transform(numbers, arguments.begin(), [](int number) { return data::Constant{number}; });
    facts.at(schema.find(name).value_or(PredicateId{}), partition).add(arguments, value);
  }

  /// Times `ground(make_database(), rules)`.
  template <class MakeDatabase>
  void time(benchmark::State& state, std::string_view text, const MakeDatabase& make_database) const {
    const auto rules = rules::parse_rules(text, {}, schema, [](const std::string&) {});
    std::size_t rows = 0;
    while (state.KeepRunning()) rows = ground::ground(make_database(), rules).program.rows();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["rows"] = static_cast<double>(rows);
    state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
  }
  void time(benchmark::State& state, std::string_view text) const {
    time(state, text, [&] { return ground::Database(schema, symbols, facts); });
  }

  rules::Schema schema;
  data::Symbols symbols;
  data::Facts facts;
};

/// Distinct directed edges. A node's degree falls with its number, the faster the larger `skew` is above 1.
std::set<std::pair<int, int>> random_edges(int nodes, std::size_t count, double skew) {
  Random random(1);
  const auto node = [&] { return static_cast<int>(nodes * std::pow(random.uniform(), skew)); };
  std::set<std::pair<int, int>> edges;
  while (edges.size() < count) {
    const std::pair edge{node(), node()};
    if (edge.first != edge.second) edges.insert(edge);
  }
  return edges;
}

/// Collective classification. The arguments are the nodes, and how far apart their numbers are.
void classification(benchmark::State& state) {
  const int nodes = static_cast<int>(state.range(0));
  const int spread = static_cast<int>(state.range(1));
  Workload model({{"Link", 2}, {"Label", 2}});
  for (const auto& [from, to] : random_edges(nodes, 4 * state.range(0), 1)) {
    model.add("Link", observations, {from * spread, to * spread});
  }
  for (int node = 0; node < nodes; ++node) {
    for (int label = 0; label < 7; ++label) {
      model.add("Label", node % 10 == 0 ? observations : targets, {node * spread, label}, node % 7 == label ? 1 : 0);
    }
  }
  model.time(state, R"(1: Link(A, B) & Label(A, C) -> Label(B, C) ^2
                       1: Link(B, A) & Label(A, C) -> Label(B, C) ^2
                       0.01: !Label(A, C) ^2
                       Label(A, +C) = 1 .)");
}

/// One addition of two digits over a shared table of sums.
void addition(benchmark::State& state) {
  Workload model({{"Plus", 3}, {"Possible", 2}, {"Pair", 2}, {"Neural", 2}, {"Local", 2}, {"Digit", 2}, {"Sum", 3}});
  model.schema.predicates[3].classes = 10;
  for (int both = 0; both < 100; ++both) {
    model.add("Plus", observations, {both / 10, both % 10, both / 10 + both % 10});
    model.add("Possible", observations, {both / 10, both / 10 + both % 10});
  }
  const ground::Database shared(model.schema, model.symbols, model.facts);
  model.facts = data::Facts(model.schema);
  constexpr std::array kImages{41017, 233};
  model.add("Pair", observations, {kImages[0], kImages[1]});
  for (int sum = 0; sum < 19; ++sum) model.add("Sum", targets, {kImages[0], kImages[1], sum});
  for (int digit = 0; digit < 20; ++digit) {
    for (const char* name : {"Neural", "Digit"}) model.add(name, targets, {kImages[digit / 10], digit % 10});
    model.add("Local", observations, {kImages[digit / 10], digit % 10}, digit % 11 == 3 ? 1 : 0);
  }
  const char* text = R"(1: Neural(I, X) = Digit(I, X) ^2
                        1: Local(I, X) = Digit(I, X) ^2
                        Digit(I, +X) = 1 .
                        Sum(A, B, +Z) = 1 .
                        Pair(A, B) & Plus(X, Y, Z) & Digit(A, X) & Digit(B, Y) -> Sum(A, B, Z) .
                        Sum(A, B, Z) & Plus(X, Y, Z) & Digit(A, X) -> Digit(B, Y) .
                        Sum(A, B, Z) & Plus(X, Y, Z) & Digit(B, Y) -> Digit(A, X) .
                        Digit(A, +X) >= Sum(A, B, Z) . {X: Possible(X, Z)}
                        Digit(B, +Y) >= Sum(A, B, Z) . {Y: Possible(Y, Z)})";
  model.time(state, text, [&] { return ground::Database(shared, model.facts); });
}

/// Ratings of 100 items by 1,000 users, half of them known, and 4,258 similar pairs of items: a join of 4.3M rows.
void ratings(benchmark::State& state) {
  Workload model({{"Similar", 2}, {"Rating", 2}});
  Random random(2);
  for (const auto& [from, to] : random_edges(100, 4258, 1)) {
    model.add("Similar", observations, {from, to}, random.uniform());
  }
  for (int cell = 0; cell < 100000; ++cell) {
    model.add("Rating", random.below(2) == 0 ? observations : targets, {cell / 100, cell % 100}, random.uniform());
  }
  model.time(state, "1: Similar(I, J) & Rating(U, I) -> Rating(U, J) ^2\n 1: !Rating(U, I) ^2");
}

/// The 16 signed and directed triangles of a trust network with hubs, in which one edge in eight is a target.
void triangles(benchmark::State& state) {
  Workload model({{"Knows", 2}, {"Trusts", 2}});
  Random random(3);
  for (const auto& [from, to] : random_edges(2000, 8675, 3)) {
    model.add("Knows", observations, {from, to});
    model.add("Trusts", random.below(8) == 0 ? targets : observations, {from, to}, random.below(10) == 0 ? 0 : 1);
  }
  std::string text;
  for (int form = 0; form < 16; ++form) {
    const auto sign = [](int negated) { return negated != 0 ? "!" : ""; };
    text +=
        fmt::format("1: Knows({0}) & Knows({1}) & Knows(A, C) & {2}Trusts({0}) & {3}Trusts({1}) -> {4}Trusts(A, C)\n",
                    form & 1 ? "A, B" : "B, A", form & 2 ? "B, C" : "C, B", sign(form & 4), sign(form & 8),
                    sign((form & 4) ^ (form & 8) / 2));
  }
  model.time(state, text);
}

/// One rule for each of 1,000 words, which 200 of 10,000 documents have.
void many_rules(benchmark::State& state) {
  Workload model({{"Has", 2}, {"Spam", 1}});
  std::string text;
  for (int document = 0; document < 10000; ++document) model.add("Spam", targets, {document});
  for (int word = 0; word < 1000; ++word) {
    for (int i = 0; i < 200; ++i) model.add("Has", observations, {(word + 47 * i) % 10000, word});
    text += fmt::format("1: Has(D, '{}') -> Spam(D) ^2\n", word);
  }
  model.time(state, text);
}

void whole_process(benchmark::internal::Benchmark* run) {
  run->Unit(benchmark::kMillisecond)->MeasureProcessCPUTime()->UseRealTime();
}

// In rising order of memory, so that each peak is the benchmark's own.
BENCHMARK(addition)->Unit(benchmark::kMicrosecond);
BENCHMARK(triangles)->Apply(whole_process);
BENCHMARK(many_rules)->Apply(whole_process);
BENCHMARK(classification)->Args({20000, 1})->Args({20000, 1009})->Apply(whole_process);
BENCHMARK(ratings)->Apply(whole_process);
BENCHMARK(classification)->Args({182000, 1})->Apply(whole_process);

}  // namespace

BENCHMARK_MAIN();
