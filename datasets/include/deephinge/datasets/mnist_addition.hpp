// MNIST addition: an example is two numbers, written in images, and their sum.
#pragma once

#include <optional>

#include "deephinge/datasets/mnist.hpp"

namespace deephinge::datasets {

struct AdditionOptions {
  /// With a number of digits, the dataset has the columns of long-addition.yaml. With one digit or with none, it has
  /// the pairs of addition.yaml.
  std::optional<std::size_t> digits;
  /// Examples. Nothing for as many as the images make; more than that use the images again, under fresh ids.
  std::optional<std::size_t> train;
  std::optional<std::size_t> test;
  std::size_t validation = 0;  ///< Made of training images that the training split does not get.
  /// With a noise, the dataset has Local: a reader whose digit is, with this probability, drawn anew from all ten.
  std::optional<double> noise;
  std::uint64_t seed = 0;
};

struct AdditionCounts {
  std::size_t train = 0;
  std::size_t validation = 0;
  std::size_t test = 0;
  double baseline = 0;  ///< The share of the test sums that adding Local's digits gets right.
};

/// Only the test split has the digits' labels, and only as truth to evaluate against.
AdditionCounts prepare_mnist_addition(const Mnist& mnist, const AdditionOptions& options,
                                      const std::filesystem::path& output);

}  // namespace deephinge::datasets
