// Everything that a training step sums over its examples, as integers in one array, so that one allreduce adds it.
#pragma once

#include <vector>

#include "deephinge/learn/losses.hpp"
#include "exact_sums.hpp"

namespace deephinge::learn {

class Tally {
 public:
  enum Counter { examples, left_out, solves, sweeps, not_converged, stop_requests, checkpoint_requests, kCounters };

  Tally(std::size_t parameters, std::size_t rules)
      : parameters_(parameters), rules_(rules), numbers_(parameters + kCounters + (rules + 1) * ExactSums::kDigits) {}

  std::span<std::int64_t> all() { return numbers_; }
  /// In the neural module's fixed point.
  std::span<std::int64_t> network_gradient() { return all().first(parameters_); }
  std::int64_t& operator[](Counter counter) { return numbers_[parameters_ + counter]; }

  void add(const Gradient& gradient) {
    for (std::size_t rule = 0; rule < rules_; ++rule) reals().add(rule, gradient.weights[rule]);
    reals().add(rules_, gradient.value);
  }
  void add(const SolveCounts& counts) {
    (*this)[solves] += counts.solves;
    (*this)[sweeps] += counts.sweeps;
    (*this)[not_converged] += counts.not_converged;
  }

  double weight_gradient(std::size_t rule) { return reals()[rule]; }
  double loss() { return reals()[rules_]; }

 private:
  ExactSums reals() { return ExactSums(all().subspan(parameters_ + kCounters)); }

  std::size_t parameters_;
  std::size_t rules_;
  std::vector<std::int64_t> numbers_;
};

}  // namespace deephinge::learn
