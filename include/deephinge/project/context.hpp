// What a command needs from the program that runs it.
#pragma once

#include <functional>
#include <string>

#include "deephinge/base/error.hpp"
#include "deephinge/mpi/group.hpp"

namespace deephinge::project {

struct Activity {
  std::string name;    ///< Such as "training". Time left is reckoned from the first report under this name.
  double done = 0;     ///< From 0 to 1.
  std::string detail;  ///< Such as the loss.
};

/// The functions may be called on any rank and from any thread, and may be empty.
struct Context {
  mpi::Group& group;
  /// For what every rank finds alike, so the caller shows only the root's.
  Warn warn = [](const std::string&) {};
  /// For what only this rank knows.
  Warn warn_here = [](const std::string&) {};
  /// For facts that are no cause for doubt, alike on every rank.
  Warn note = [](const std::string&) {};
  std::function<void(const Activity&)> progress;
  /// Once true, the work ends soon with Interrupted. Training saves a checkpoint first.
  std::function<bool()> wants_stop;

  /// Shows the activity, and throws Interrupted if a stop is wanted.
  void report(const Activity& activity) const {
    if (wants_stop && wants_stop()) throw Interrupted("stopped while " + activity.name);
    if (progress) progress(activity);
  }
};

}  // namespace deephinge::project
