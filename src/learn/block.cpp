#include "block.hpp"

#include <algorithm>
#include <cmath>

#include "deephinge/base/random.hpp"
#include "deephinge/neural/fixed_point.hpp"
#include "parallel.hpp"

namespace deephinge::learn {
namespace {

/// Each call costs a pass over all parameters, so a block with very many entities makes larger calls instead of more.
constexpr std::size_t kMostCalls = 16;

}  // namespace

std::size_t count_entities(const Shard& shard, Members members) {
  std::size_t entities = 0;
  for (const auto member : members) entities += shard.examples[member].structure().entities.predicates.size();
  return entities;
}

/// The predicate's latest call, or a new one if that one's last part is full.
Block::Call& Block::call_for(PredicateId predicate, std::size_t most_rows) {
  auto& open = open_calls_[index(predicate)];
  if (open) {
    const Pass& pass = calls_[*open].pass;
    if (pass.rows.size() - (pass.ends.empty() ? 0 : pass.ends.back()) < most_rows) return calls_[*open];
  }
  if (calls_used_ == calls_.size()) calls_.emplace_back();
  open = calls_used_++;
  auto& call = calls_[*open];
  call.pass.predicate = predicate;
  call.pass.rows.clear();
  call.pass.keys.clear();
  call.pass.ends.clear();
  call.places.clear();
  return call;
}

void Block::lay_out(const Shard& shard, const Networks& networks, Members members, std::uint64_t key) {
  const std::size_t entities = count_entities(shard, members);
  for (const auto member : members) {
    const Example& example = *examples_.emplace_back(&shard.examples[member]);
    std::uint64_t entity = 0;
    for (const auto predicate : example.structure().entities.predicates) {
      const std::size_t wanted = networks.of(predicate).network->rows_per_call().value_or(entities);
      auto& [pass, places] = call_for(predicate, wanted * (1 + (entities - 1) / (wanted * kMostCalls)));
      pass.rows.push_back(shard.feature_rows[example.feature_rows + entity]);
      pass.keys.push_back(derive_key(key, std::uint64_t{example.id} << 32 | entity++));
      places.push_back(inputs_.size());
      inputs_.resize(inputs_.size() + shard.schema[predicate].classes);
    }
    std::ranges::copy(shard.observations_of(example), std::back_inserter(inputs_));
    starts_.push_back(inputs_.size());
  }
  for (auto& [pass, places] : std::span(calls_).first(calls_used_)) {
    if (pass.ends.empty() || pass.ends.back() < places.size()) pass.ends.push_back(places.size());
  }
}

void Block::forward(const Shard& shard, const Networks& networks, std::span<const float> parameters,
                    std::span<const Members> blocks, const std::optional<StepNoise>& noise) {
  examples_.clear();
  starts_.assign(1, 0);
  inputs_.clear();
  calls_used_ = 0;
  open_calls_.assign(shard.schema.size(), std::nullopt);
  const auto drawn = noise.value_or(StepNoise());
  for (const Members members : blocks) lay_out(shard, networks, members, drawn.key);
  gradient_.assign(inputs_.size(), 0);
  const auto run = [&](std::size_t i) {
    auto& [pass, places] = calls_[i];
    const auto& named = networks.of(pass.predicate);
    const std::size_t classes = shard.schema[pass.predicate].classes;
    pass.outputs.resize(places.size() * classes);
    named.network->forward(named.part(parameters), shard.features[index(pass.predicate)],
                           {noise.has_value(), pass.keys, drawn.gumbel, drawn.warp}, pass);
    for (std::size_t row = 0; row < places.size(); ++row) {
      std::copy_n(&pass.outputs[row * classes], classes, &inputs_[places[row]]);
    }
  };
  for_each_index(calls_used_, run, networks.whole_batch());
  const auto bad = std::ranges::find_if_not(inputs_, [](double value) { return value >= 0 && value <= 1; });
  if (bad != inputs_.end()) refuse_output(shard, bad - inputs_.begin());
}

void Block::refuse_output(const Shard& shard, std::size_t place) const {
  const std::size_t i = std::ranges::upper_bound(starts_, place) - starts_.begin() - 1;
  const auto atom = shard.atom_text(example(i), example(i).structure().program.variables + place - starts_[i]);
  if (std::isfinite(inputs_[place])) {
    throw InputError("the network gave {} for {}; its outputs must be from 0 to 1", inputs_[place], atom);
  }
  throw SolveError("the loss is not finite: the network gave {} for {}; lower the learning rate", inputs_[place], atom);
}

void Block::backward(const Networks& networks, std::span<const float> parameters,
                     const std::function<std::span<std::int64_t>()>& sum_of_thread) {
  const auto run = [&](std::size_t i) {
    auto& [pass, places] = calls_[i];
    const auto& named = networks.of(pass.predicate);
    const std::size_t classes = pass.outputs.size() / places.size();
    pass.output_gradient.resize(pass.outputs.size());
    for (std::size_t row = 0; row < places.size(); ++row) {
      std::copy_n(&gradient_[places[row]], classes, &pass.output_gradient[row * classes]);
    }
    if (!named.network->add_gradients(named.part(parameters), pass, named.gradient_part(sum_of_thread()))) {
      throw SolveError(
          "the gradient of the network '{}' is not finite, or beyond {}; lower the learning rate, or scale "
          "the features or the rule weights",
          named.name, neural::term_limit);
    }
  };
  for_each_index(calls_used_, run, networks.whole_batch());
}

}  // namespace deephinge::learn
