// What a user can set for training and inference. The project module gives each its name, range and meaning.
#pragma once

#include <cstddef>
#include <cstdint>

#include "deephinge/neural/inputs.hpp"

namespace deephinge::learn {

enum class LossKind { energy, structured_perceptron, binary_cross_entropy, squared_error };
enum class Optimiser { adam, sgd };
enum class Schedule { constant, cosine, linear, inverse };
enum class Reduction { mean, sum };
enum class WeightUpdate { mirror, projected };

/// The factor on a learning rate at a step, counted from 0, of `steps`.
double schedule_factor(Schedule schedule, std::uint64_t step, std::uint64_t steps);

struct WeightSettings {
  bool frozen = false;
  bool simplex = true;
  WeightUpdate update = WeightUpdate::mirror;
  double rate = 0.1;  ///< η
  Schedule schedule = Schedule::constant;
  double barrier = 0.1;  ///< λ
  double entropy = 0;
  double l2 = 0;
  double clip = 25;
  double settled = 0;
};

struct NetworkSettings {
  bool frozen = false;
  Optimiser optimiser = Optimiser::adam;
  double rate = 2e-3;
  Schedule schedule = Schedule::cosine;
  double momentum = 0;
  double weight_decay = 0;
  double gumbel = 0;
  neural::Warp warp;
};

struct TrainingSettings {
  LossKind loss = LossKind::energy;
  std::size_t epochs = 10;
  std::size_t batch = 32;  ///< 0 for all examples.
  std::size_t block = 0;   ///< 0 to choose.
  std::size_t seed = 0;
  Reduction reduction = Reduction::mean;
  double tolerance = 1e-3;
  double supervised = 0;
  double sharpen = 0;
  double perturbation = 1e-2;  ///< ε of the losses on the prediction.
  double energy_share = 0;     ///< The multiple of the energy loss that they add.
  std::size_t validate_every = 1;
  NetworkSettings network;
  WeightSettings weights;
};

struct InferenceSettings {
  double gap = 1e-5;
  double violation = 1e-6;
  bool polish = true;
  std::size_t max_sweeps = 100'000;
  bool decode = false;
  std::size_t decode_rounds = 4;
};

}  // namespace deephinge::learn
