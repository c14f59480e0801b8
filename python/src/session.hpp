// What surrounds each call into the library: the GIL, Ctrl-C, messages, threads and the other ranks.
#pragma once

#include <functional>
#include <string_view>

#include "arrays.hpp"
#include "deephinge/project/context.hpp"

namespace deephinge::python {

/// The ranks of this job. The first call starts MPI, if a launcher started this process.
mpi::Group& world();

/// For the end of the program. Until all ranks have ended, it makes the others' collective calls fail.
void leave_world();

/// Holds the GIL while the library, on any of its threads, runs Python code.
class Callback {
 public:
  Callback() { ++depth(); }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { --depth(); }

  /// Whether this thread is in one, so that a new call into the library would wait for itself.
  static bool running() { return depth() > 0; }

 private:
  static int& depth() {
    thread_local int count = 0;
    return count;
  }

  nb::gil_scoped_acquire gil_;
};

struct Session {
  int threads = 0;                   ///< 0 for this rank's share of the node.
  nb::object progress = nb::none();  ///< Takes an activity's name, the share done and a detail.
};

using Work = std::function<void(const project::Context&)>;

/// Runs `work` on this rank alone, without the GIL. Calls from several threads take turns. Ctrl-C ends it with
/// Interrupted, and a second Ctrl-C reaches Python's own handler.
void run_alone(const Session& session, const Work& work);

/// The same on all ranks. Throws InputError unless each of them makes the call of this name.
void run_together(std::string_view name, const Session& session, const Work& work);

}  // namespace deephinge::python
