#include "console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "signals.hpp"

namespace deephinge::cli {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

/// Users' text must not reach the terminal as commands.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\n' && letter != '\t') || letter == 127; },
      '?');
  return text;
}

}  // namespace

Console::Console(mpi::Group& group) : group_(group), terminal_(isatty(STDERR_FILENO) != 0) {}

project::Context Console::context() {
  project::Context context{group_};
  context.warn = [this](const std::string& text) { say("warning: " + text); };
  context.warn_here = [this](const std::string& text) { say_here("warning: " + text); };
  context.note = [this](const std::string& text) { say(text); };
  if (group_.root()) context.progress = [this](const project::Activity& activity) { show(activity); };
  context.wants_stop = [] { return StopSignals::received() != 0; };
  return context;
}

void Console::say(const std::string& line) {
  if (group_.root()) say_here(line);
}

void Console::say_here(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (said_.insert(line).second) write(line, true);
}

void Console::show(const project::Activity& activity) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(activity_, activity.name) != activity.name || activity.done < first_done_) {
    activity_clock_.lap();
    first_done_ = activity.done;
    next_seconds_ = terminal_ ? 0.1 : 1;
  }
  const double seconds = activity_clock_.seconds();
  const bool last_of_training = activity.done == 1 && activity.name == "training";
  if (seconds < next_seconds_ && !last_of_training) return;
  next_seconds_ = seconds + (terminal_ ? 0.1 : std::clamp(seconds / 10, 1.0, 60.0));
  auto line = fmt::format("{} {:.0f}%{}{}", activity.name, 100 * activity.done, activity.detail.empty() ? "" : ": ",
                          activity.detail);
  if (activity.done > first_done_) {
    line += fmt::format(", {} left", duration_text(seconds * (1 - activity.done) / (activity.done - first_done_)));
  }
  write(line, !terminal_ || last_of_training);
}

void Console::write(const std::string& text, bool stays) {
  auto line = printable(text);
  if (winsize window{}; !stays && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1) {
    line.resize(std::min<std::size_t>(line.size(), window.ws_col - 1));
  }
  if (std::exchange(progress_shown_, !stays)) line.insert(0, "\r\x1b[K");
  if (stays) line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace deephinge::cli
