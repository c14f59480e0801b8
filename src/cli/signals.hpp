// The signals that ask a job to stop.
#pragma once

#include <array>
#include <csignal>

namespace deephinge::cli {

/// While it lives, SIGTERM, SIGINT and SIGUSR1 are noted instead of ending the process. A second SIGINT ends it.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// The signal that came, or 0.
  static int received();

 private:
  static constexpr std::array kSignals{SIGTERM, SIGINT, SIGUSR1};
  std::array<struct sigaction, kSignals.size()> earlier_{};
};

}  // namespace deephinge::cli
