// The networks behind a model's deep predicates, and their parameters in one flat vector.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deephinge/base/ids.hpp"
#include "deephinge/data/features.hpp"
#include "deephinge/neural/network.hpp"

namespace deephinge::learn {

/// One call of a network, from its forward pass to its backward pass.
struct Pass {
  PredicateId predicate{};
  std::vector<std::uint32_t> rows;  ///< Of the predicate's features.
  std::vector<std::uint64_t> keys;  ///< Of each row's random draws.
  std::vector<float> outputs;       ///< For each row, its classes.
  std::vector<float> output_gradient;
  std::vector<std::size_t> ends;  ///< Where each of the calls that it joins ends, among the rows.
  neural::Tape tape;
};

/// What a network learns when training begins.
struct TrainingStart {
  /// Its own, which stay at this address until the end of training. A forward pass may change its statistics there.
  std::span<float> parameters;
  /// Keeps that memory alive once training is over, however it ends, for a library that may still hold views of it.
  std::shared_ptr<const void> owner;
  std::uint64_t step = 0;  ///< Above 0 for a resumed run.
  std::size_t steps_per_epoch = 0;
};

/// Features to values in [0, 1], and back: a native network, or one that another library runs.
class Network {
 public:
  virtual ~Network() = default;

  /// Its parameters, which follow each other from offset 0.
  virtual const std::vector<neural::Tensor>& tensors() const = 0;
  virtual void initialise(std::span<float> parameters, std::uint64_t key) = 0;

  /// The rows in a call that give full speed, with calls from any threads at once. Nothing for a network that must get
  /// a rank's whole batch in one call for each predicate, on the thread that trains.
  virtual std::optional<std::size_t> rows_per_call() const = 0;
  /// A thread that has several such calls to make may join this many, as the parts of one. Above 1, it takes an
  /// `add_gradients` of its own.
  virtual std::size_t parts_per_call() const { return 1; }

  virtual void forward(std::span<const float> parameters, const data::Features& features, const neural::Noise& noise,
                       Pass& pass) = 0;
  /// Overwrites `gradient`, which is that of the descended parameters, with the sum over the pass's rows.
  virtual void backward(std::span<const float> parameters, Pass& pass, std::span<float> gradient) = 0;
  /// Adds the gradient of each of the pass's parts to an exact sum, and returns what `neural::accumulate` does.
  [[nodiscard]] virtual bool add_gradients(std::span<const float> parameters, Pass& pass, std::span<std::int64_t> sum);

  /// The optimiser moves this many parameters, the first.
  virtual std::size_t descended_count() const { return parameter_count(); }
  /// The next so many, such as running means, go from the root to all ranks after each step. Any others are frozen.
  virtual std::size_t statistics_count() const { return 0; }
  /// Whether it has an optimiser of its own. The root then holds all examples, and infers them in one call.
  virtual bool trains_itself() const { return false; }
  /// Both are called on every rank, but the second not after a failure.
  virtual void begin_training(const TrainingStart& /*start*/) {}
  virtual void end_training() {}

  std::size_t parameter_count() const {
    return tensors().empty() ? 0 : tensors().back().offset + tensors().back().size;
  }
};

/// `density` is the share of the features that are stored, if they are sparse.
std::shared_ptr<Network> native_network(neural::Network network, double density = 1);

struct NamedNetwork {
  std::string name;
  std::shared_ptr<Network> network;
  std::size_t offset = 0;           ///< Of its parameters among all.
  std::size_t gradient_offset = 0;  ///< Of its descended parameters among all those.

  template <class T>
  std::span<T> part(std::span<T> all) const {
    return all.subspan(offset, network->parameter_count());
  }
  template <class T>
  std::span<T> gradient_part(std::span<T> all) const {
    return all.subspan(gradient_offset, network->descended_count());
  }
};

/// On the blocks of a batch that go through the networks together.
struct JoinLimits {
  std::size_t blocks = 1;
  std::size_t entities = 0;
};

class Networks {
 public:
  /// Gives a predicate the network of this name. `network` is kept only if the name is new.
  void attach(PredicateId predicate, const std::string& name, std::shared_ptr<Network> network);

  std::span<const NamedNetwork> all() const { return networks_; }
  const NamedNetwork& of(PredicateId predicate) const { return networks_[of_predicate_[index(predicate)]]; }
  std::size_t parameter_count() const;
  std::size_t descended_count() const;
  /// Whether some network trains itself.
  bool root_only() const;
  /// Whether some network needs a rank's whole batch in one call.
  bool whole_batch() const;
  /// The most rows that any network wants in a call.
  std::size_t rows_per_call() const;
  /// What all the networks allow.
  JoinLimits join_limits() const;

  std::vector<float> initial_parameters(std::uint64_t seed) const;

 private:
  std::vector<NamedNetwork> networks_;
  std::vector<std::size_t> of_predicate_;
};

/// All that is learned.
struct Parameters {
  std::vector<double> weights;  ///< One for each rule; 0 for a hard one.
  std::vector<float> network;

  std::uint64_t hash() const;
};

}  // namespace deephinge::learn
