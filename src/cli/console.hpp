// Messages and the progress line, on standard error.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "deephinge/base/stopwatch.hpp"
#include "deephinge/project/context.hpp"

namespace deephinge::cli {

/// Any thread may call it.
class Console {
 public:
  explicit Console(mpi::Group& group);

  /// Its messages come here, and its stop is a signal.
  project::Context context();

  /// From the root only.
  void say(const std::string& line);
  /// From any rank. A line is said once.
  void say_here(const std::string& line);

 private:
  /// On a terminal, rewrites one line ten times a second; otherwise adds a line now and then.
  void show(const project::Activity& activity);
  void write(const std::string& text, bool stays);

  mpi::Group& group_;
  bool terminal_;
  std::mutex mutex_;
  std::set<std::string> said_;
  bool progress_shown_ = false;
  std::string activity_;
  double first_done_ = 0;
  double next_seconds_ = 0;
  Stopwatch activity_clock_;
};

}  // namespace deephinge::cli
