#include "deephinge/project/explain.hpp"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <map>
#include <mutex>

#include "atom.hpp"
#include "recorded_run.hpp"

namespace deephinge::project {
namespace {

using Origin = AtomValue::Origin;

/// Relative to the strongest force on the atom: anything less is the solver's rounding.
constexpr double kNegligibleForce = 1e-6;

/// An example that has the atom, and its MAP state. A deep atom can be in several.
struct Holder {
  std::size_t column = 0;
  std::vector<double> values;  ///< Of all columns.
  std::vector<double> multipliers;
};

/// A row of the atom: in an example, or without one among the spanning rows.
struct RowForce {
  double upward = 0;
  const learn::Example* example = nullptr;
  RowId row{};
};

class Explainer {
 public:
  Explainer(const Project& project, const std::optional<learn::Parameters>& trained, NamedAtom atom,
            const ExplainOptions& options, const Context& context)
      : project_(project),
        options_(options),
        context_(context),
        atom_(std::move(atom)),
        predictor_(project, Phase::infer, options.split, trained.has_value(), context),
        shard_(predictor_.shard()),
        parameters_(trained ? *trained : untrained_parameters(project)),
        weights_(predictor_.weights(parameters_)),
        constants_(atom_.constants(*shard_.symbols)),
        spanning_sums_(shard_.spanning.rows.size()) {}

  Explanation run(const std::optional<RecordedRun>& recorded) {
    find_holders();
    if (holders_.empty() && !recorded) return {observed_atom()};
    const auto inference = infer();
    if (recorded) require_same_results(*recorded, predictor_, inference);
    if (holders_.empty()) return {observed_atom()};
    require_optimal(inference.certificate);

    const auto& holder = holders_.begin()->second;
    Explanation explanation{unknown_atom(atom_, holder.values[holder.column])};
    if (const double written = written_value(inference); written != explanation.atom.value) {
      explanation.decoded = written;
    }
    list_forces(explanation);
    return explanation;
  }

 private:
  /// A force, and where the explanation lists it.
  struct Listed {
    RowForce force;
    Pushes* pushes;
    std::size_t position;
  };

  void list_forces(Explanation& explanation) const {
    auto forces = example_forces();
    add_spanning_forces(forces);
    std::ranges::stable_sort(forces, std::greater(), [](const RowForce& force) { return std::abs(force.upward); });
    std::map<const learn::Example*, std::vector<Listed>> listed;
    for (const auto& force : forces) {
      if (std::abs(force.upward) <= kNegligibleForce * std::abs(forces.front().upward)) {
        ++explanation.idle;
        continue;
      }
      auto& pushes = force.upward > 0 ? explanation.up : explanation.down;
      pushes.force += std::abs(force.upward);
      if (pushes.count++ >= options_.most) continue;
      listed[force.example].push_back({force, &pushes, pushes.strongest.size()});
      pushes.strongest.emplace_back();
    }
    for (const auto& [example, places] : listed) example != nullptr ? describe(*example, places) : describe(places);
  }

  void find_holders() {
    for (const auto& example : shard_.examples) {
      shard_.for_each_atom(example, atom_.predicate, [&](PredicateId, auto arguments, std::size_t column) {
        if (std::ranges::equal(arguments, constants_)) holders_[&example].column = column;
      });
    }
  }

  AtomValue unknown_atom(const NamedAtom& atom, double value) const {
    const bool deep = shard_.schema[atom.predicate].deep();
    return {atom.text(shard_.schema), value, deep ? Origin::predicted : Origin::inferred};
  }

  /// Throws InputError if the atom is not observed either.
  AtomValue observed_atom() const {
    NearestAtom nearest(atom_, *shard_.symbols);
    for (const auto& example : shard_.examples) {
      shard_.for_each_atom(example, atom_.predicate, [&](auto, auto arguments, auto) { nearest.consider(arguments); });
    }
    const auto table = project_.source().table(options_.split, atom_.predicate, data::Partition::observations, {});
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (std::ranges::equal(table[row], constants_)) return {atom_.text(shard_.schema), table.values[row]};
      nearest.consider(table[row]);
    }
    throw InputError("{} is neither a target nor an observation in the {} split{}", atom_.text(shard_.schema),
                     name(options_.split), nearest.suggestion(shard_.schema));
  }

  learn::Inference infer() {
    std::mutex mutex;
    const auto inspect = [&](const learn::Example& example, auto inputs, const solve::Solution& state) {
      const std::scoped_lock lock(mutex);
      for (const auto& term : shard_.spanning.of(example)) {
        spanning_sums_[term.row] += term.coefficient * inputs[term.input];
      }
      const auto found = holders_.find(&example);
      if (found == holders_.end()) return;
      auto& holder = found->second = {found->second.column, state.values, state.multipliers};
      holder.values.insert(holder.values.end(), inputs.begin(), inputs.end());
    };
    const auto progress = [&](double done) { context_.report({"inferring", done}); };
    learn::Seconds unused;
    return predictor_.infer(parameters_, unused, {.progress = progress, .inspect = inspect});
  }

  double written_value(const learn::Inference& inference) const {
    const auto table = learn::gather_predictions(shard_, inference, atom_.predicate, context_.group);
    std::size_t row = 0;
    while (!std::ranges::equal(table[row], constants_)) ++row;
    return table.values[row];
  }

  std::vector<RowForce> example_forces() const {
    std::vector<RowForce> forces;
    for (const auto& [example, holder] : holders_) {
      const auto& program = example->structure().program;
      for (std::uint32_t row = 0; row < program.rows(); ++row) {
        for (std::size_t term = program.starts[row]; term < program.starts[row + 1]; ++term) {
          if (index(program.columns[term]) != holder.column) continue;
          forces.push_back({-holder.multipliers[row] * program.coefficients[term], example, RowId{row}});
        }
      }
    }
    return forces;
  }

  /// A spanning row has no variable, so its multiplier is that of a row with its distance as the constant.
  void add_spanning_forces(std::vector<RowForce>& forces) const {
    solve::Program distances{.kinds = std::vector(weights_.size(), solve::RowKind::linear)};
    for (std::size_t row = 0; const auto& spanning : shard_.spanning.rows) {
      distances.kinds[index(spanning.rule)] = spanning.kind;
      distances.end_row(spanning.rule, spanning.constant + spanning_sums_[row++]);
    }
    if (distances.rows() == 0) return;
    solve::Solution state;
    solve::solve(solve::Problem(distances), {weights_}, {.multipliers = true}, state);
    for (const auto& [example, holder] : holders_) {
      for (const auto& term : shard_.spanning.of(*example)) {
        if (example->structure().program.variables + term.input != holder.column) continue;
        forces.push_back({-state.multipliers[term.row] * term.coefficient, nullptr, RowId{term.row}});
      }
    }
  }

  Push& fill(const Listed& place, RuleId id, std::string text) const {
    const auto& rule = shard_.rules[index(id)];
    return place.pushes->strongest[place.position] = {std::abs(place.force.upward), std::move(text),
                                                      rule.weight ? std::optional(weights_[index(id)]) : std::nullopt,
                                                      rule.squared, rule.where};
  }

  void describe(std::span<const Listed> spanning) const {
    for (const auto& place : spanning) {
      const auto id = shard_.spanning.rows[index(place.force.row)].rule;
      fill(place, id, absl::StrReplaceAll(shard_.rules[index(id)].text, {{" ^2", ""}, {"^2", ""}, {" ^ 2", ""}}));
    }
  }

  void describe(const learn::Example& example, std::span<const Listed> places) const {
    std::map<RowId, const Listed*> by_row;
    std::vector<RowId> rows;
    for (const auto& place : places) by_row[rows.emplace_back(place.force.row)] = &place;
    std::multimap<std::pair<PredicateId, std::vector<data::Constant>>, AtomValue*> unknown;
    shard_.describe(shard_, example, rows, [&](std::optional<RowId> row, const ground::GroundRule& ground) {
      auto& atoms =
          fill(*by_row.at(row.value_or(RowId{})), ground.id, ground::readable_text(ground, shard_.schema)).atoms;
      atoms.reserve(ground.atoms.size());
      for (const auto& [predicate, arguments, coefficient, entry] : ground.atoms) {
        const NamedAtom atom{predicate, arguments};
        atoms.push_back(entry.column ? unknown_atom(atom, 0) : AtomValue{atom.text(shard_.schema), entry.value});
        if (entry.column) unknown.emplace(std::pair(predicate, atom.constants(*shard_.symbols)), &atoms.back());
      }
    });
    const auto& values = holders_.at(&example).values;
    shard_.for_each_atom(example, {}, [&](PredicateId predicate, auto arguments, std::size_t column) {
      const auto [first, last] = unknown.equal_range({predicate, {arguments.begin(), arguments.end()}});
      std::for_each(first, last, [&](const auto& entry) { entry.second->value = values[column]; });
    });
  }

  const Project& project_;
  const ExplainOptions& options_;
  const Context& context_;
  NamedAtom atom_;
  Predictor predictor_;
  const learn::Shard& shard_;
  learn::Parameters parameters_;
  std::vector<double> weights_;
  std::vector<data::Constant> constants_;  ///< Of the atom; empty if the data has no such names.
  std::vector<double> spanning_sums_;      ///< Of each spanning row's terms.
  std::map<const learn::Example*, Holder> holders_;
};

Context with_group(const Context& context, mpi::Group& group) {
  return {group, context.warn, context.warn_here, context.note, context.progress, context.wants_stop};
}

}  // namespace

Explanation explain(const Project& project, const std::optional<learn::Parameters>& trained, std::string_view atom,
                    const ExplainOptions& options, const Context& context) {
  mpi::Group one;
  const auto alone = with_group(context, one);
  return Explainer(project, trained, parse_atom(atom, project.schema()), options, alone).run({});
}

Explanation explain(ModelRequest model, std::string_view atom, ExplainOptions options, const Context& context) {
  mpi::Group one;
  const auto alone = with_group(context, one);
  const auto recorded = read_recorded_run(model);
  if (recorded) std::tie(model, options.split) = std::tie(recorded->model, recorded->split);
  const bool after_training = recorded && recorded->trained;
  if (!after_training) model.only = phase_of(options.split);
  const auto [project, trained] = open_model(model, alone);
  // Names in text files are numbered as they are first read, and the numbers can sway the order of a join.
  for (const auto earlier : {data::Split::train, data::Split::validation}) {
    if (after_training && project.dataset().empty() && project.source().has(earlier)) {
      project.source().shared(earlier);
    }
  }
  return Explainer(project, trained, parse_atom(atom, project.schema()), options, alone).run(recorded);
}

}  // namespace deephinge::project
