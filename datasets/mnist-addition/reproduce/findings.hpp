// What follows from the runs.
#pragma once

#include "experiment.hpp"

namespace deephinge::datasets::reproduction {

Figures figures_of(const Trials& trials);
FigureTable figures_of(const Variant& variant, const Results& results);

/// The publication found the energy loss the more accurate of the two, in half the time.
struct Finding {
  double lead = 0;        ///< Of the energy loss, in points, over all noise levels.
  double lead_error = 0;  ///< Its standard error over the splits; NaN for one.
  double time_ratio = 0;  ///< Of the energy loss to the perceptron.

  /// Whether the lead, of either sign, is more than two standard errors.
  bool clear() const { return std::abs(lead) > 2 * lead_error; }
  bool more_accurate() const { return clear() && lead > 0; }
  bool half_the_time() const { return time_ratio < 0.55; }
};

Finding finding_of(const Variant& variant);

/// The weights of the weighted rules, as a run left them.
std::vector<double> final_weights(const project::Summary& summary);

/// "collapsed", "corner" or "interior".
const char* place_of(std::span<const double> weights);

}  // namespace deephinge::datasets::reproduction
