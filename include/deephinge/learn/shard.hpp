// One rank's share of a split, grounded once and ready to solve.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/data/source.hpp"
#include "deephinge/ground/describe.hpp"
#include "deephinge/ground/ground.hpp"
#include "deephinge/learn/plan.hpp"
#include "deephinge/mpi/group.hpp"
#include "deephinge/solve/solve.hpp"

namespace deephinge::learn {

/// Atoms or entities, one after another.
struct AtomList {
  std::vector<PredicateId> predicates;
  std::vector<data::Constant> arguments;

  void add(PredicateId predicate, std::span<const data::Constant> row) {
    predicates.push_back(predicate);
    arguments.insert(arguments.end(), row.begin(), row.end());
  }
};

/// What examples that differ only in names and values have in common.
struct Structure {
  /// Its inputs are the classes of each entity in turn, and then the example's own observed values.
  solve::Program program;
  std::optional<solve::Problem> problem;  ///< With all targets free, if that was asked for.
  AtomList variables;
  AtomList entities;
  std::size_t deep_inputs = 0;
};

/// A structure with its truth.
struct Labelling {
  const Structure* structure = nullptr;
  std::vector<solve::Pin> pins;
  std::vector<solve::Pin> deep_truth;     ///< By input, counted from 0.
  std::optional<solve::Problem> problem;  ///< With the pins. Kept only while memory allows; else made for each solve.
};

/// Its last three members are places in the shard's arrays of the same names.
struct Example {
  std::uint32_t id = 0;     ///< Its number in the split.
  std::uint32_t count = 1;  ///< The independent examples that are bundled in this one.
  const Labelling* labelling = nullptr;
  std::size_t feature_rows = 0;
  std::size_t observations = 0;
  std::size_t names = 0;

  const Structure& structure() const { return *labelling->structure; }
};

/// Rows over deep atoms alone that span examples, such as a class prior. Every rank has all rows, and its own terms.
struct SpanningRows {
  struct Row {
    RuleId rule{};
    solve::RowKind kind{};
    double constant = 0;
    double mass = 0;           ///< Σ |coefficient| over all examples.
    std::size_t examples = 0;  ///< That it has terms in.
  };
  struct Term {
    std::uint32_t example = 0;
    std::uint32_t input = 0;
    std::uint32_t row = 0;
    double coefficient = 0;
  };

  std::vector<Row> rows;
  std::vector<Term> terms;  ///< By example.

  std::span<const Term> of(const Example& example) const;
};

struct Shard {
  Shard(rules::Schema predicates, std::span<const rules::Rule> model, const data::Symbols& table)
      : schema(std::move(predicates)),
        rules(model.begin(), model.end()),
        symbols(&table),
        rows_per_rule(model.size()) {}
  Shard(Shard&&) = default;
  Shard& operator=(Shard&&) = default;
  ~Shard() = default;

  rules::Schema schema;
  std::vector<rules::Rule> rules;
  const data::Symbols* symbols = nullptr;

  Plan plan;
  std::size_t independent_examples = 0;  ///< On all ranks, with bundles counted in full.
  std::vector<Example> examples;         ///< Those of plan.owned.
  std::deque<Structure> structures;
  std::deque<Labelling> labellings;
  SpanningRows spanning;

  std::vector<data::Features> features;     ///< For each deep predicate, the rows that these examples use.
  std::vector<std::uint32_t> feature_rows;  ///< For each entity of each example.
  std::vector<double> observations;
  /// A structure's constant `first_placeholder` − k stands for an example's name k.
  std::vector<data::Constant> names;
  std::int64_t first_placeholder = INT64_MIN;

  std::vector<std::size_t> rows_per_rule;  ///< On all ranks.
  std::size_t labels = 0;                  ///< Targets and deep atoms with truth, on all ranks.
  std::uint64_t fingerprint = 0;           ///< Of the whole split's content, if it was loaded with its truth.
  double load_seconds = 0;
  double ground_seconds = 0;

  /// Grounds an example again, to visit the ground rules of some of its rows. It needs the source. An atom's
  /// column only says that it is not observed.
  std::function<void(const Shard&, const Example&, std::span<const RowId>, const ground::Visit&)> describe;

  data::Constant resolve(const Example& example, data::Constant constant) const {
    const auto number = static_cast<std::int32_t>(constant);
    return number > first_placeholder ? constant : names[example.names + (first_placeholder - number)];
  }

  /// The inputs of an example that come after its deep atoms.
  std::span<const double> observations_of(const Example& example) const {
    const Structure& structure = example.structure();
    return std::span(observations).subspan(example.observations, structure.program.inputs - structure.deep_inputs);
  }

  using AtomVisit = std::function<void(PredicateId, std::span<const data::Constant>, std::size_t column)>;
  /// Visits an example's targets and then its deep atoms, by their real names: all, or one predicate's.
  void for_each_atom(const Example& example, std::optional<PredicateId> only, const AtomVisit& visit) const;
  std::string atom_text(const Example& example, std::size_t column) const;
  /// "example 7 (with Sum('a', 'b', '0'))"
  std::string name(const Example& example) const;
  /// An indented line for each of these rows, up to a handful, each after a newline.
  std::string list_rows(const Example& example, std::span<const RowId> rows) const;
};

struct ShardOptions {
  std::size_t batch = 0;          ///< 0 for all examples.
  std::size_t block = 0;          ///< 0 to choose from `rows_per_call`.
  std::size_t rows_per_call = 1;  ///< The entities that fill a call of the networks.
  bool truth = false;             ///< Whether to load the labels.
  bool latent_problems = false;   ///< Whether to prepare for latent inference.
  bool map_problems = true;       ///< Whether to prepare for MAP inference.
  bool bundle = true;             ///< Whether, in one batch of all, small examples may be solved together.
  ground::Options grounding;
  Warn warn;
};

/// Collective. Where the source has examples that the rules provably keep apart, a rank reads and grounds only its own.
/// Otherwise each rank grounds the whole split, finds its independent parts and keeps its share of them.
/// The source must outlive the shard.
Shard load_shard(data::Source& source, data::Split split, const rules::Schema& schema,
                 std::span<const rules::Rule> rules, const ShardOptions& options, mpi::Group& group);

/// All facts of a split, indexed. The schema and the source must outlive it.
ground::Database whole_database(data::Source& source, data::Split split, const rules::Schema& schema);

}  // namespace deephinge::learn
