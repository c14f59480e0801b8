#include "session.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <set>

#include "deephinge/base/hash.hpp"
#include "deephinge/base/stopwatch.hpp"
#include "deephinge/mpi/placement.hpp"
#include "deephinge/neural/instruction_set.hpp"

namespace deephinge::python {
namespace {

constexpr std::string_view kLeaving = "the end of its program";
constexpr double kProgressSeconds = 0.1;

/// What a process has only one of.
struct Process {
  std::optional<mpi::Group> world;
  std::mutex turn;
  std::atomic<bool> interrupted = false;
  struct sigaction python_action {};
} process;

/// Python only notes a signal until its main thread runs again, and no other thread can ask for it. So while this
/// lives on the main thread, the first SIGINT sets a flag instead.
class InterruptWatch {
 public:
  InterruptWatch() {
    process.interrupted = false;
    sigaction(SIGINT, nullptr, &process.python_action);
    if (gettid() != getpid() || process.python_action.sa_handler == SIG_IGN) return;
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) {
      process.interrupted = true;
      sigaction(SIGINT, &process.python_action, nullptr);
    };
    action.sa_flags = SA_RESTART;
    watching_ = sigaction(SIGINT, &action, nullptr) == 0;
  }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch() {
    if (watching_) sigaction(SIGINT, &process.python_action, nullptr);
  }

 private:
  bool watching_ = false;
};

/// Passes each distinct message to a function of deephinge._messages. The GIL guards the set.
Warn tell(const char* function) {
  return [function, told = std::make_shared<std::set<std::string>>()](const std::string& text) {
    const Callback callback;
    if (told->insert(text).second) nb::module_::import_("deephinge._messages").attr(function)(to_text(text));
  };
}

auto progress_to(nb::handle show) {
  struct Shown {
    std::atomic<std::uint64_t> activity = 0;
    std::atomic<double> seconds = 0;
  };
  return [show, last = std::make_shared<Shown>(), clock = Stopwatch()](const project::Activity& activity) {
    const auto name = hash_of(activity.name);
    const bool same = last->activity.exchange(name) == name;
    if (same && activity.done < 1 && clock.seconds() < last->seconds + kProgressSeconds) return;
    last->seconds = clock.seconds();
    const Callback callback;
    show(to_text(activity.name), activity.done, to_text(activity.detail));
  };
}

project::Context context_for(mpi::Group& group, const Session& session) {
  project::Context context{.group = group, .warn_here = tell("warn")};
  context.wants_stop = [] { return process.interrupted.load(); };
  if (!group.root()) return context;
  context.warn = tell("warn");
  context.note = tell("note");
  if (!session.progress.is_none()) context.progress = progress_to(session.progress);
  return context;
}

void take_turn(const std::function<void()>& work) {
  if (Callback::running()) {
    throw InputError("deephinge cannot be called from a network or a callback that it is running");
  }
  const nb::gil_scoped_release no_gil;
  const std::scoped_lock turn(process.turn);
  const InterruptWatch watch;
  work();
  if (process.interrupted) throw Interrupted("stopped as the work ended");
}

/// What the first rank that does not make the call `name` has reached, if there is one.
std::optional<std::string> roll_call(mpi::Group& group, std::string_view name) {
  const auto names = group.exchange(name);
  const auto other = std::ranges::find_if(names, [&](const std::string& found) { return found != name; });
  if (other == names.end()) return {};
  return fmt::format("rank {} has reached {}", other - names.begin(), *other);
}

}  // namespace

mpi::Group& world() {
  if (!process.world) process.world = mpi::Group::world();
  return *process.world;
}

void leave_world() {
  if (!process.world || process.world->size() == 1) return;
  while (roll_call(*process.world, kLeaving)) continue;
  process.world->finish();
  process.world.emplace();
}

void run_alone(const Session& session, const Work& work) {
  mpi::Group alone;
  const auto context = context_for(alone, session);
  take_turn([&] { session.threads > 0 ? mpi::with_threads(session.threads, [&] { work(context); }) : work(context); });
}

void run_together(std::string_view name, const Session& session, const Work& work) {
  auto& group = world();
  const auto context = context_for(group, session);
  take_turn([&] {
    if (const auto other = roll_call(group, name)) {
      throw InputError("{} needs all ranks, but {}; every rank must make the same calls", name, *other);
    }
    group.together([&] {
      neural::restrict_instruction_sets(group.common_bits(neural::supported_instruction_sets()));
      mpi::with_threads(mpi::place(group, session.threads).threads, [&] { work(context); });
    });
  });
}

}  // namespace deephinge::python
