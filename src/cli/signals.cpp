#include "signals.hpp"

#include <atomic>

namespace deephinge::cli {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<int> last_signal = 0;

}  // namespace

StopSignals::StopSignals() {
  last_signal = 0;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction action {};
    action.sa_handler = [](int signal) { last_signal = signal; };
    action.sa_flags = SA_RESTART | (kSignals[i] == SIGINT ? SA_RESETHAND : 0);
    sigaction(kSignals[i], &action, &earlier_[i]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
}

int StopSignals::received() { return last_signal; }

}  // namespace deephinge::cli
