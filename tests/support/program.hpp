// Runs the program, alone or on several ranks.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "deephinge/base/file.hpp"
#include "support/files.hpp"

namespace deephinge::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Ended {
  int code = 0;  ///< The exit code, or minus the signal that ended the process.
  std::string out;
  std::string err;
};

/// A running command, which is killed if it outlives this object.
class Process {
 public:
  explicit Process(Words command) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<char*> words;
    for (auto& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    const int failure = posix_spawnp(&id_, words[0], &files, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::runtime_error("cannot start " + command[0]);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
  }

  pid_t id() const { return id_; }
  std::string err() const { return read_file(streams_ / "err"); }

  Ended wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"), err()};
  }

 private:
  Scratch streams_;
  pid_t id_ = 0;
};

/// mpirun for one machine with few cores, talking through shared memory alone.
inline Words mpirun() {
  return {DEEPHINGE_MPIRUN,
          "--allow-run-as-root",
          "--oversubscribe",
          "--mca",
          "mpi_yield_when_idle",
          "1",
          "--mca",
          "pml",
          "ob1",
          "--mca",
          "btl",
          "self,vader",
          "--mca",
          "odls_base_sigkill_timeout",
          "0"};
}

/// The words that start the program: under mpirun if `ranks` is above 1.
inline Words program(int ranks = 1) {
  return (ranks > 1 ? mpirun() + Words{"-n", std::to_string(ranks)} : Words()) + Words{DEEPHINGE_PROGRAM};
}

inline Ended run(const Words& arguments, int ranks = 1) { return Process(program(ranks) + arguments).wait(); }

inline nlohmann::json summary_in(const std::filesystem::path& folder) {
  return nlohmann::json::parse(read_file(folder / "summary.json"));
}

}  // namespace deephinge::test
