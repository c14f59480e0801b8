// The facts that describe an addition, for the model files beside this one.
#pragma once

#include <optional>
#include <span>

#include "deephinge/datasets/fact_list.hpp"
#include "deephinge/datasets/mnist_addition.hpp"

namespace deephinge::datasets {

struct DigitImage {
  std::size_t id = 0;
  std::size_t feature_row = 0;
  int label = 0;
  int local = 0;  ///< What the unreliable reader says.
};

/// The digits of the sum of two numbers, units first. The images are those of each column in turn, two a column.
std::vector<int> sum_digits(std::span<const DigitImage> images, int DigitImage::*digit);

class AdditionFacts {
 public:
  explicit AdditionFacts(const AdditionOptions& options);

  const rules::Schema& schema() const { return schema_; }
  PredicateId neural() const { return neural_; }

  data::Facts shared() const;
  void add_example(std::span<const DigitImage> images, bool with_digit_truth, data::Facts& facts) const;

 private:
  struct Pairs {
    PredicateId pair, sum, plus, possible;
  };
  /// A column's state is its two digits and the carry into it, as one number.
  struct Columns {
    PredicateId column, state, carry, sum_digit, next, last, left, right, carry_in, ones, carry_out;
  };

  void add_pair(std::span<const DigitImage> images, FactList list) const;
  void add_columns(std::span<const DigitImage> images, FactList list) const;

  rules::Schema schema_;
  std::size_t digits_;
  PredicateId neural_;
  PredicateId digit_;
  std::optional<PredicateId> local_;
  std::optional<Pairs> pairs_;
  std::optional<Columns> columns_;
};

}  // namespace deephinge::datasets
