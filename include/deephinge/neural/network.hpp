// A feed-forward network: features to outputs, and the outputs' gradient back to the parameters.
//
// A Network is immutable, and the caller owns the parameters, so any number of threads may use one at once. A call
// shares its large products with idle TBB threads. On one instruction set, a row's outputs depend neither on those nor
// on the other rows of its call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "deephinge/neural/inputs.hpp"
#include "deephinge/neural/spec.hpp"

namespace deephinge::neural {

struct Plan;
struct Recording;

/// A part of the flat vector of parameters.
struct Tensor {
  std::string name;                ///< As in PyTorch's state_dict: "0.weight", or "conv1.bias" for a named layer.
  std::vector<std::size_t> shape;  ///< PyTorch's shape.
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t input_channels = 1;  ///< Stored as [input pixel][input channel][output]; with 0, as in PyTorch.
};

/// A tensor's values in PyTorch's order, from a flat vector of parameters or of their gradients.
std::vector<float> export_tensor(const Tensor& tensor, std::span<const float> parameters);

/// The reverse of export_tensor. `values` has tensor.size elements.
void import_tensor(const Tensor& tensor, std::span<const float> values, std::span<float> parameters);

/// What a forward pass leaves for its backward pass. It refers to nothing outside itself, may pass between threads,
/// and allocates only when it must grow.
class Tape {
 public:
  Tape();
  Tape(Tape&& other) noexcept;
  Tape& operator=(Tape&& other) noexcept;
  ~Tape();

 private:
  friend class Network;
  std::unique_ptr<Recording> recording_;
};

class Network {
 public:
  /// Throws InputError, at the layer's location, if a layer does not fit its input or is too large.
  Network(const NetworkSpec& spec, Shape input);

  Shape input() const;
  std::size_t outputs() const;
  std::size_t parameter_count() const;
  const std::vector<Tensor>& tensors() const;

  /// The number of rows in a call that gives full speed. It is the same on every instruction set.
  /// `density` is the share of a sparse feature matrix's values that are stored.
  std::size_t preferred_rows(double density = 1) const;
  /// How many such calls are best made as the parts of one, which reads the weights only once.
  std::size_t preferred_parts(double density = 1) const;

  /// PyTorch's default: uniform within ±1 / sqrt(fan-in).
  void initialise(std::span<float> parameters, std::uint64_t key) const;

  /// Writes `outputs`, a row-major matrix of inputs.rows.size() by outputs().
  void forward(std::span<const float> parameters, const Inputs& inputs, const Noise& noise, Tape& tape,
               std::span<float> outputs) const;

  /// Overwrites `gradient` with the sum over the rows of the tape's last forward pass, whose parameters must be these.
  /// `output_gradient` is laid out as the outputs.
  void backward(std::span<const float> parameters, Tape& tape, std::span<const float> output_gradient,
                std::span<float> gradient) const;

  /// Cuts the tape's rows into parts at `ends`, the last of which is their number. Gives `sum` the same bits, and
  /// returns the same, as a call of `backward` and of `accumulate` for each part alone.
  [[nodiscard]] bool add_gradients(std::span<const float> parameters, Tape& tape,
                                   std::span<const float> output_gradient, std::span<const std::size_t> ends,
                                   std::span<std::int64_t> sum) const;

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace deephinge::neural
