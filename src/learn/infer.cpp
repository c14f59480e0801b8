#include "deephinge/learn/infer.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "block.hpp"
#include "decode.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/learn/sorted_pieces.hpp"
#include "parallel.hpp"
#include "spanning_energy.hpp"

namespace deephinge::learn {
namespace {

/// The examples in one call of a network that takes them all at once.
constexpr std::size_t kWholeBatchExamples = 256;

std::size_t atom_count(const Example& example) {
  return example.structure().program.variables + example.structure().deep_inputs;
}

/// What inference needs to know of a structure, and is the same for all its examples.
struct Survey {
  const Structure* structure = nullptr;
  std::int64_t untouched = 0;
  std::vector<Category> categories;
};

std::int64_t untouched_variables(const solve::Program& program) {
  std::vector<char> touched(program.variables + program.inputs);
  for (const auto column : program.columns) touched[index(column)] = 1;
  return std::count(touched.begin(), touched.begin() + program.variables, 0);
}

class Inferrer {
 public:
  Inferrer(const Shard& shard, const Networks& networks, const Parameters& parameters,
           const InferenceSettings& settings, const InferenceHooks& hooks)
      : shard_(shard),
        networks_(networks),
        parameters_(parameters),
        settings_(settings),
        hooks_(hooks),
        spanning_(shard),
        options_{settings.gap, settings.violation, settings.polish, settings.max_sweeps,
                 static_cast<bool>(hooks.inspect)} {
    if (hooks.progress) options_.progress = [this](const solve::Progress&) { report_progress(); };
    spanning_.clear();
  }

  Inference run(mpi::Group& group, Seconds& seconds) {
    Stopwatch clock;
    choose_blocks();
    tbb::enumerable_thread_specific<Block> blocks;
    for_each_index(
        block_starts_.size() - 1, [&](std::size_t number) { run_block(blocks.local(), number); },
        networks_.whole_batch());
    seconds.add_shared(clock.lap(), network_seconds_, solve_seconds_);
    certify(group);
    seconds.communicate += clock.lap();
    return std::move(result_);
  }

 private:
  enum Sum { kEnergy, kSolves, kSweeps, kNotConverged, kMapNotConverged, kUndecoded, kUntouched, kSums };

  void choose_blocks() {
    const auto& plan = shard_.plan;
    const std::size_t in_call = networks_.root_only() ? plan.examples : kWholeBatchExamples;
    for (const auto& slice : plan.slices) {
      std::span<const std::uint32_t> members = slice.members;
      if (hooks_.sample > 0) {
        const auto before = [&](std::size_t number) {
          return (hooks_.sample * number + plan.blocks - 1) / plan.blocks;
        };
        members = members.first(std::min(members.size(), before(slice.number + 1) - before(slice.number)));
      }
      for (std::size_t i = 0; i < members.size(); ++i) {
        if (networks_.whole_batch() ? result_.examples.size() % in_call == 0 : i % slice.quota == 0) {
          block_starts_.push_back(result_.examples.size());
        }
        result_.examples.push_back(members[i]);
        value_starts_.push_back(value_starts_.back() + atom_count(shard_.examples[members[i]]));
      }
    }
    block_starts_.push_back(result_.examples.size());
    result_.values.resize(value_starts_.back());
  }

  void run_block(Block& block, std::size_t number) {
    Stopwatch clock;
    const std::size_t first = block_starts_[number];
    const Members members = std::span(result_.examples).subspan(first, block_starts_[number + 1] - first);
    block.forward(shard_, networks_, parameters_.network, {&members, 1}, std::nullopt);
    network_seconds_ += clock.lap();
    for_each_index(block.size(), [&](std::size_t i) {
      tbb::this_task_arena::isolate([&] { run_example(block.example(i), block.inputs(i), value_starts_[first + i]); });
    });
    solve_seconds_ += clock.lap();
    done_ += block.size();
    report_progress();
  }

  void report_progress() const {
    if (hooks_.progress) hooks_.progress(static_cast<double>(done_) / static_cast<double>(result_.examples.size()));
  }

  const Survey& survey_of(const Structure& structure) {
    Survey& survey = last_surveys_.local();
    if (survey.structure != &structure) {
      survey = {&structure, untouched_variables(structure.program)};
      if (settings_.decode) survey.categories = weighted_categories(structure.program, shard_.rules);
    }
    return survey;
  }

  void run_example(const Example& example, std::span<const double> inputs, std::size_t first_value) {
    const auto& structure = example.structure();
    const solve::Values values{parameters_.weights, inputs};
    solve::Solution state;
    solve::solve(structure.problem ? *structure.problem : solve::Problem(structure.program), values, options_, state);
    if (hooks_.inspect) hooks_.inspect(example, inputs, state);
    const Survey& survey = survey_of(structure);
    SolveCounts counts;
    counts.count(state);
    const bool undecoded =
        settings_.decode && state.status == solve::Status::optimal &&
        !decode(structure.program, survey.categories, values, options_, settings_.decode_rounds, state.values, counts);
    double* out = std::ranges::copy(state.values, result_.values.data() + first_value).out;
    std::copy_n(inputs.begin(), structure.deep_inputs, out);

    const std::scoped_lock lock(mutex_);
    if (state.status == solve::Status::infeasible) {
      if (infeasible_ == nullptr || example.id < infeasible_->id) {
        std::tie(infeasible_, conflict_) = std::pair(&example, state.conflict);
      }
      return;
    }
    const ExactSums sums(digits_);
    sums.add(kEnergy, state.energy);
    for (const auto& [sum, count] : {std::pair(kSolves, counts.solves),
                                     {kSweeps, counts.sweeps},
                                     {kUntouched, survey.untouched},
                                     {kNotConverged, counts.not_converged},
                                     {kUndecoded, undecoded ? example.count : 0},
                                     {kMapNotConverged, state.status == solve::Status::not_converged ? 1 : 0}}) {
      sums.add(sum, static_cast<double>(count));
    }
    gap_ = std::max(gap_, state.gap);
    max_violation_ = std::max(max_violation_, state.max_violation);
    spanning_.add(example, inputs);
  }

  void certify(mpi::Group& group) {
    group.sum(digits_);
    const ExactSums sums(digits_);
    const auto count = [&](Sum sum) { return static_cast<std::int64_t>(sums[sum]); };
    auto& certificate = result_.certificate;
    certificate.energy = sums[kEnergy] + spanning_.total(parameters_.weights, 1, group).value;
    certificate.gap = group.maximum(gap_);
    certificate.max_violation = group.maximum(max_violation_);
    certificate.counts = {count(kSolves), count(kSweeps), count(kNotConverged)};
    certificate.undecoded = count(kUndecoded);
    certificate.untouched = count(kUntouched);
    if (count(kMapNotConverged) > 0) certificate.status = solve::Status::not_converged;

    const double own_first = infeasible_ != nullptr ? infeasible_->id : HUGE_VAL;
    const double first = -group.maximum(-own_first);
    if (first == HUGE_VAL) return;
    certificate.status = solve::Status::infeasible;
    const bool named_here = infeasible_ != nullptr && own_first == first;
    for (const auto& text : group.exchange(named_here ? shard_.list_rows(*infeasible_, conflict_) : "")) {
      certificate.conflict += text;
    }
  }

  const Shard& shard_;
  const Networks& networks_;
  const Parameters& parameters_;
  const InferenceSettings& settings_;
  const InferenceHooks& hooks_;
  SpanningEnergy spanning_;
  solve::Options options_;
  tbb::enumerable_thread_specific<Survey> last_surveys_;

  Inference result_;
  std::vector<std::size_t> block_starts_;     ///< Among the result's examples.
  std::vector<std::size_t> value_starts_{0};  ///< Of each of those among its values.
  std::atomic<std::size_t> done_ = 0;
  std::atomic<double> network_seconds_ = 0;
  std::atomic<double> solve_seconds_ = 0;

  std::mutex mutex_;  ///< Guards the spanning rows and all below.
  std::vector<std::int64_t> digits_ = std::vector<std::int64_t>(kSums * ExactSums::kDigits);
  double gap_ = 0;
  double max_violation_ = 0;
  const Example* infeasible_ = nullptr;
  std::vector<RowId> conflict_;
};

/// `values` holds those of the inference's examples in turn; an atom whose value is NaN is left out.
data::Table own_atoms(const Shard& shard, const Inference& inference, std::span<const double> values,
                      PredicateId predicate) {
  data::Table table{.arity = shard.schema[predicate].arity()};
  for (const auto member : inference.examples) {
    shard.for_each_atom(shard.examples[member], predicate, [&](PredicateId, auto arguments, std::size_t column) {
      if (!std::isnan(values[column])) table.add(arguments, values[column]);
    });
    values = values.subspan(atom_count(shard.examples[member]));
  }
  return table;
}

data::Table gather_atoms(const Shard& shard, data::Table own, PredicateId predicate, mpi::Group& group) {
  data::Table all{.arity = own.arity};
  std::vector<data::Table> tables;
  tables.push_back(std::move(own));  // A list in braces would copy it.
  for_each_sorted_piece(std::move(tables), shard.schema[predicate], *shard.symbols, kOnePiece, group,
                        [&](std::span<data::Table> pieces) { all = std::move(pieces.front()); });
  return all;
}

}  // namespace

Inference infer(const Shard& shard, const Networks& networks, const Parameters& parameters,
                const InferenceSettings& settings, const InferenceHooks& hooks, mpi::Group& group, Seconds& seconds) {
  return Inferrer(shard, networks, parameters, settings, hooks).run(group, seconds);
}

data::Table own_predictions(const Shard& shard, const Inference& inference, PredicateId predicate) {
  return own_atoms(shard, inference, inference.values, predicate);
}

data::Table gather_predictions(const Shard& shard, const Inference& inference, PredicateId predicate,
                               mpi::Group& group) {
  return gather_atoms(shard, own_predictions(shard, inference, predicate), predicate, group);
}

data::Table gather_truth(const Shard& shard, const Inference& inference, PredicateId predicate, mpi::Group& group) {
  std::vector<double> truth(inference.values.size(), std::nan(""));
  std::size_t first = 0;
  for (const auto member : inference.examples) {
    const auto& example = shard.examples[member];
    for (const auto& [variable, value] : example.labelling->pins) truth[first + index(variable)] = value;
    for (const auto& [input, value] : example.labelling->deep_truth) {
      truth[first + example.structure().program.variables + index(input)] = value;
    }
    first += atom_count(example);
  }
  return gather_atoms(shard, own_atoms(shard, inference, truth, predicate), predicate, group);
}

}  // namespace deephinge::learn
