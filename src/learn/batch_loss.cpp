#include "deephinge/learn/batch_loss.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "example_loss.hpp"
#include "parallel.hpp"
#include "spanning_energy.hpp"

namespace deephinge::learn {
namespace {

struct BatchMember {
  const Example* example = nullptr;
  std::vector<double> inputs;
  Gradient gradient;
  std::optional<std::vector<RowId>> conflict;
  SolveCounts counts;
};

/// Calls `visit` with each member, each of its deep inputs, and that input's place among the values.
template <class Values, class Visit>
void for_each_deep_input(const Shard& shard, std::span<BatchMember> batch, Values& deep, const Visit& visit) {
  std::vector<std::size_t> next(deep.size());
  for (auto& member : batch) {
    std::size_t input = 0;
    for (const auto predicate : member.example->structure().entities.predicates) {
      for (std::size_t label = 0; label < shard.schema[predicate].classes; ++label) {
        visit(member, input++, deep[index(predicate)].at(next[index(predicate)]++));
      }
    }
  }
}

std::vector<BatchMember> with_inputs(const Shard& shard, std::span<const std::uint32_t> members,
                                     const DeepValues& deep) {
  std::vector<BatchMember> batch;
  for (const auto member : members) {
    const auto& example = shard.examples.at(member);
    const auto& structure = example.structure();
    auto& inputs = batch.emplace_back(BatchMember{&example, std::vector<double>(structure.deep_inputs)}).inputs;
    std::ranges::copy(shard.observations_of(example), std::back_inserter(inputs));
  }
  for_each_deep_input(shard, batch, deep, [&](BatchMember& member, std::size_t input, double value) {
    member.inputs[input] = value;
    if (value >= 0 && value <= 1) return;
    throw InputError("{} is {}; deep atoms must be from 0 to 1",
                     shard.atom_text(*member.example, member.example->structure().program.variables + input), value);
  });
  return batch;
}

void solve_members(std::span<BatchMember> batch, const TrainingSettings& settings, std::span<const double> weights) {
  const Loss loss = loss_of(settings);
  const auto options = training_solve_options(settings);
  tbb::enumerable_thread_specific<States> thread_states;
  for_each_index(batch.size(), [&](std::size_t i) {
    auto& member = batch[i];
    auto& states = thread_states.local();
    states.start(*member.example->labelling, {weights, member.inputs}, options);
    member.gradient = example_loss(loss, settings, *member.example, member.inputs, states);
    member.counts = states.counts();
    member.conflict = states.conflict();
    if (member.conflict) {
      member.gradient = {0, std::vector<double>(weights.size()), std::vector<double>(member.inputs.size())};
    }
  });
}

/// The batch's share of the rows that span examples, whose derivative by the inputs goes to the members.
Gradient spanning_share(const Shard& shard, std::span<BatchMember> batch, std::span<const double> weights,
                        double factor) {
  if (!shard.spanning.rows.empty() && shard.plan.steps_per_epoch() == 1 && batch.size() != shard.plan.examples) {
    throw InputError("a rule joins deep atoms of different examples; give all examples, or set batch to their number");
  }
  SpanningEnergy spanning(shard);
  spanning.clear();
  for (const auto& member : batch) spanning.add(*member.example, member.inputs);
  mpi::Group alone;
  auto total = spanning.total(weights, factor, alone);
  for (auto& member : batch) spanning.add_gradient(*member.example, member.gradient.inputs);
  return total;
}

}  // namespace

BatchEntities batch_entities(const Shard& shard, std::span<const std::uint32_t> members, PredicateId predicate) {
  BatchEntities found{{.arity = shard.schema[predicate].arity() - 1}};
  for (const auto member : members) {
    const auto& example = shard.examples.at(member);
    const auto* row = shard.feature_rows.data() + example.feature_rows;
    std::span<const data::Constant> arguments = example.structure().entities.arguments;
    for (const auto owner : example.structure().entities.predicates) {
      const auto id = arguments.first(shard.schema[owner].arity() - 1);
      arguments = arguments.subspan(id.size());
      if (owner == predicate) {
        for (const auto constant : id) found.ids.arguments.push_back(shard.resolve(example, constant));
        found.ids.values.push_back(1);
        found.rows.push_back(*row);
      }
      ++row;
    }
  }
  return found;
}

BatchLoss batch_loss(const Shard& shard, const TrainingSettings& settings, std::span<const std::uint32_t> members,
                     std::span<const double> weights, const DeepValues& deep) {
  auto batch = with_inputs(shard, members, deep);
  solve_members(batch, settings, weights);
  // It has no inputs, so only the members' values and derivatives by the weights are added to it.
  Gradient total = spanning_share(shard, batch, weights, loss_of(settings).fixed_energy);

  BatchLoss result{.deep_gradient = deep};
  std::size_t examples = 0;
  for (const auto& [example, inputs, gradient, conflict, counts] : batch) {
    total.add(1, gradient);
    result.counts.add(counts);
    examples += conflict ? 0 : example->count;
    if (conflict) result.left_out.push_back(shard.name(*example) + ':' + shard.list_rows(*example, *conflict));
  }
  const double factor = settings.reduction == Reduction::sum || examples == 0 ? 1 : 1 / static_cast<double>(examples);
  result.value = factor * total.value;
  for (const double derivative : total.weights) result.weight_gradient.push_back(factor * derivative);
  for_each_deep_input(shard, batch, result.deep_gradient, [&](BatchMember& member, std::size_t input, double& value) {
    value = factor * member.gradient.inputs[input];
  });
  return result;
}

}  // namespace deephinge::learn
