#include "deephinge/learn/networks.hpp"

#include <algorithm>
#include <stdexcept>

#include "deephinge/base/hash.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/neural/fixed_point.hpp"

namespace deephinge::learn {
namespace {

neural::Inputs inputs_of(const data::Features& features, std::span<const std::uint32_t> rows) {
  using Storage = data::Features::Storage;
  if (features.storage == Storage::bytes) return {neural::ByteMatrix{features.bytes, features.scale}, rows};
  if (features.storage == Storage::floats) return {neural::FloatMatrix{features.values}, rows};
  return {neural::SparseMatrix{features.starts, features.columns, features.values}, rows};
}

class NativeNetwork final : public Network {
 public:
  NativeNetwork(neural::Network network, double density) : network_(std::move(network)), density_(density) {}

  const std::vector<neural::Tensor>& tensors() const override { return network_.tensors(); }
  void initialise(std::span<float> parameters, std::uint64_t key) override { network_.initialise(parameters, key); }
  std::optional<std::size_t> rows_per_call() const override { return network_.preferred_rows(density_); }
  std::size_t parts_per_call() const override { return network_.preferred_parts(density_); }

  void forward(std::span<const float> parameters, const data::Features& features, const neural::Noise& noise,
               Pass& pass) override {
    network_.forward(parameters, inputs_of(features, pass.rows), noise, pass.tape, pass.outputs);
  }
  void backward(std::span<const float> parameters, Pass& pass, std::span<float> gradient) override {
    network_.backward(parameters, pass.tape, pass.output_gradient, gradient);
  }
  bool add_gradients(std::span<const float> parameters, Pass& pass, std::span<std::int64_t> sum) override {
    return network_.add_gradients(parameters, pass.tape, pass.output_gradient, pass.ends, sum);
  }

 private:
  neural::Network network_;
  double density_;
};

}  // namespace

bool Network::add_gradients(std::span<const float> parameters, Pass& pass, std::span<std::int64_t> sum) {
  if (pass.ends.size() > 1) throw std::logic_error("a network that joins calls must override add_gradients");
  thread_local std::vector<float> gradient;
  gradient.resize(descended_count());
  backward(parameters, pass, gradient);
  return neural::accumulate(gradient, sum);
}

std::shared_ptr<Network> native_network(neural::Network network, double density) {
  return std::make_shared<NativeNetwork>(std::move(network), density);
}

void Networks::attach(PredicateId predicate, const std::string& name, std::shared_ptr<Network> network) {
  const std::size_t place = std::ranges::find(networks_, name, &NamedNetwork::name) - networks_.begin();
  if (place == networks_.size()) networks_.push_back({name, std::move(network), parameter_count(), descended_count()});
  of_predicate_.resize(std::max(of_predicate_.size(), index(predicate) + 1));
  of_predicate_[index(predicate)] = place;
}

std::size_t Networks::parameter_count() const {
  return networks_.empty() ? 0 : networks_.back().offset + networks_.back().network->parameter_count();
}

std::size_t Networks::descended_count() const {
  return networks_.empty() ? 0 : networks_.back().gradient_offset + networks_.back().network->descended_count();
}

bool Networks::root_only() const {
  return std::ranges::any_of(networks_, [](const auto& named) { return named.network->trains_itself(); });
}

bool Networks::whole_batch() const {
  return std::ranges::any_of(networks_, [](const auto& named) { return !named.network->rows_per_call(); });
}

std::size_t Networks::rows_per_call() const {
  std::size_t most = 1;
  for (const auto& named : networks_) most = std::max(most, named.network->rows_per_call().value_or(1));
  return most;
}

JoinLimits Networks::join_limits() const {
  if (networks_.empty()) return {};
  JoinLimits limits{SIZE_MAX, SIZE_MAX};
  for (const auto& named : networks_) {
    const std::size_t parts = named.network->parts_per_call();
    limits.blocks = std::min(limits.blocks, parts);
    limits.entities = std::min(limits.entities, parts * named.network->rows_per_call().value_or(0));
  }
  return limits;
}

std::vector<float> Networks::initial_parameters(std::uint64_t seed) const {
  std::vector<float> parameters(parameter_count());
  for (const auto& named : networks_) {
    named.network->initialise(named.part(std::span(parameters)), derive_key(seed, hash_of(named.name)));
  }
  return parameters;
}

std::uint64_t Parameters::hash() const { return hash_of(network, hash_of(weights)); }

}  // namespace deephinge::learn
